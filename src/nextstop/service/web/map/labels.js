// Chooses which names to paint: the most useful first, each only where nothing else stands.
import { L } from "./leaflet.js";
import { along, around, boxAt, letter } from "./lettering.js";
import { DOT, STATION } from "./marks.js";

const CELL_PIXELS = 64;
const REPEAT_PIXELS = 260; // between two labels of one name
const PLACES_APART_PIXELS = 48;
const PIXELS_A_PLACE = 16_000; // so that an empty quarter is not named after its one kiosk
const ROUTE_RADIUS = 3;
const LANDMARKS_APART_PIXELS = 120;

// `turn` orders the kinds. Only the foremost places come before the streets.
const STYLES = {
  pin: { turn: -1, size: 11.5, weight: 600, colour: "town" },
  town: { turn: 0, size: 15, weight: 650, colour: "district", until: 13.5 },
  sight: { turn: 7, size: 11.5, weight: 600, colour: "sight", mark: DOT },
  food: { turn: 7, size: 11, weight: 500, colour: "food", mark: DOT },
  other: { turn: 7, size: 11, weight: 500, colour: "other", mark: DOT },
  station: { turn: 1, size: 11, weight: 600, colour: "station", mark: STATION },
  road: { turn: 3, size: 11, weight: 550, colour: "name" },
  river: { turn: 4, size: 11, weight: 500, colour: "water-name", slant: "italic" },
  water: { turn: 4, size: 12, weight: 500, colour: "water-name", slant: "italic" },
  street: { turn: 5, size: 10.5, weight: 450, colour: "name" },
  district: { turn: 6, size: 11, weight: 650, colour: "district", spacing: 1.4, capitals: true, until: 16.75 },
  path: { turn: 8, size: 10, weight: 450, colour: "name" },
};
const LANDMARKS_TURN = 2;

/** Boxes in a grid, so that each new one is compared only with its neighbours. */
class Room {
  #cells = new Map();

  *#near([left, top, right, bottom]) {
    for (let x = Math.floor(left / CELL_PIXELS); x * CELL_PIXELS <= right; x++) {
      for (let y = Math.floor(top / CELL_PIXELS); y * CELL_PIXELS <= bottom; y++) yield x * 4096 + y;
    }
  }

  isFree(box) {
    for (const cell of this.#near(box)) if (this.#cells.get(cell)?.some((other) => overlap(box, other))) return false;
    return true;
  }

  take(box) {
    for (const cell of this.#near(box)) this.#cells.get(cell)?.push(box) ?? this.#cells.set(cell, [box]);
  }
}

/**
 * Each of the `pins` covers a `radius` round its `point`, and has its `title` set beside it. Other names keep off the
 * `routes`, and all keep out of the `reserved` boxes. Returns the `id` and `box` of each place's name and mark.
 */
export function paintLabels(paint, tiles, { view, pins, routes, reserved, colour, font }) {
  const room = new Room();
  for (const box of [...reserved, ...pins.map(({ point, radius }) => boxAt(...point, radius))]) room.take(box);
  const roadside = roomBeside(routes, view);
  const growth = Math.max(0, Math.min(2.5, view.zoom - 16.5));
  const screen = [view.margin, view.margin, view.width - view.margin, view.height - view.margin];
  const isUncut = ({ boxes: [box] }) => isWithin(view, box, view.margin) || !overlap(box, screen); // by the screen's edge
  const written = new Map();
  const named = [];
  paint.save();
  Object.assign(paint, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });

  for (const { name, place_id: id, style, points, pin } of inTurn(tiles, view, pins)) {
    const size = style.size + growth * (pin || style.mark ? 0.4 : 0.8);
    const marked = style.mark && boxAt(...points[0], style.mark.radius + 2);
    if (marked && !room.isFree(marked)) continue;
    paint.font = `${style.slant ?? ""} ${style.weight} ${size}px ${font}`;
    paint.letterSpacing = `${style.spacing ?? 0}px`;
    const text = style.capitals ? name.toLocaleUpperCase() : name;
    const gap = pin ? pin.radius + 7 : style.mark ? style.mark.radius + 4 : 0;
    const isClear = ({ boxes }) => boxes.every((box) => roadside.isFree(box));
    const ways =
      points.length > 1
        ? (routes.length ? [0, size + 3, -size - 3] : [0]).flatMap((aside) => [...along(paint, text, size, points, aside)])
        : [...around(paint, text, size, points[0], gap)].filter(isUncut);
    const elsewhere = written.get(name) ?? written.set(name, []).get(name);
    for (const { pieces, middle, boxes } of [...ways.filter(isClear), ...(pin ? ways : [])]) {
      if (!pin && elsewhere.some((other) => distance(other, middle) < REPEAT_PIXELS)) continue;
      if (!boxes.every((box) => isWithin(view, box, 0) && room.isFree(box))) continue;
      for (const box of marked ? [marked, ...boxes] : boxes) {
        room.take(box);
        if (id) named.push({ id, box });
      }
      elsewhere.push(middle);
      paint.strokeStyle = colour(style.slant ? "water" : "halo");
      paint.fillStyle = colour(style.colour);
      if (marked) style.mark.paint(paint, points[0]);
      letter(paint, pieces);
      if (points.length === 1) break;
    }
  }
  paint.restore();
  return named;
}

function roomBeside(routes, view) {
  const room = new Room();
  for (const points of routes) {
    for (let next = 1; next < points.length; next++) {
      const seen = L.LineUtil.clipSegment(L.point(points[next - 1]), L.point(points[next]), L.bounds([0, 0], [view.width, view.height]));
      if (!seen) continue;
      const [from, to] = seen;
      const steps = Math.ceil(from.distanceTo(to) / (2 * ROUTE_RADIUS));
      for (let step = 0; step < steps; step++) {
        const { x, y } = from.add(to.subtract(from).multiplyBy(step / steps));
        room.take(boxAt(x, y, ROUTE_RADIUS));
      }
    }
  }
  return room;
}

function inTurn(tiles, view, pins) {
  const labels = tiles.flatMap(({ labels, left, top, scale }) =>
    labels.map((label) => ({
      ...label,
      style: STYLES[label.kind],
      turn: STYLES[label.kind].turn,
      points: label.points.map(([x, y]) => [left + x * scale, top + y * scale]),
    })),
  );
  const pinned = pins
    .filter(({ title }) => title)
    .map((pin) => ({ name: pin.title, place_id: pin.id, style: STYLES.pin, turn: STYLES.pin.turn, points: [pin.point], pin }));
  const isPlace = (label) => "place_id" in label;
  const [better, landmarks] = [new Room(), new Room()];
  const claim = (room, point, pixels) => {
    const box = boxAt(...point, pixels / 2);
    return room.isFree(box) && (room.take(box), true);
  };
  const apart = Math.max(8, Math.min(PLACES_APART_PIXELS, PLACES_APART_PIXELS - 30 * (view.zoom - 17)));
  const most = ((view.width * view.height) / PIXELS_A_PLACE) * 2 ** Math.max(0, view.zoom - 16.5);
  const places = labels
    .filter((label) => isPlace(label) && isWithin(view, boxAt(...label.points[0], 0), 0))
    .sort((a, b) => a.rank - b.rank)
    .flatMap((place, order) => {
      const [point] = place.points;
      const [isAlone, isLandmark] = [claim(better, point, apart), claim(landmarks, point, LANDMARKS_APART_PIXELS)];
      if (pinned.some((label) => label.place_id === place.place_id)) return [];
      return isAlone && order < most ? { ...place, turn: isLandmark && place.kind !== "food" ? LANDMARKS_TURN : place.turn } : [];
    });
  const scenery = labels.filter((label) => !isPlace(label) && !(view.zoom > label.style.until));
  return [...pinned, ...places, ...scenery].sort((a, b) => a.turn - b.turn);
}

export function overlap(a, b) {
  return a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
}

function isWithin(view, [left, top, right, bottom], inset) {
  return Math.min(left, top, view.width - right, view.height - bottom) >= inset;
}

function distance([x0, y0], [x1, y1]) {
  return Math.hypot(x1 - x0, y1 - y0);
}
