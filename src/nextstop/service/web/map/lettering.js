// Sets text beside a point or along a line. Each way of setting it has its `boxes`, and `pieces` to letter.

import { shortened } from "../shared/dom.js";

const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const WRAP_PIXELS = 112;
const WIDEST_PIXELS = 190; // of a name without a space
const STEP_PIXELS = 24;
const STRAIGHT_PIXELS = 2.5;
const SHARPEST_TURN = 0.42; // radians, from one letter to the next
// Other scripts join their letters or run from the right, so they are never taken apart to follow a bend.
const SEPARABLE = /^[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{N}\p{P} ]+$/u;

/** Ways to set `text` at a point: centred on it, or with a `gap` to its right, left, below and above. */
export function* around(paint, text, size, point, gap) {
  for (const lines of wrappings(paint, text)) yield* sides(paint, lines, size, point, gap);
}

function* sides(paint, lines, size, [x, y], gap) {
  const [width, leading] = [Math.max(...lines.map((line) => paint.measureText(line).width)), size * 1.15];
  const height = leading * lines.length;
  for (const [east, south] of gap ? SIDES : [[0, 0]]) {
    const [middle, level] = [x + east * (gap + width / 2), y + south * (gap + height / 2)];
    const pieces = lines.map((line, row) => ({
      text: line,
      x: middle - (east * (width - paint.measureText(line).width)) / 2,
      y: level + (row + 0.5) * leading - height / 2,
      angle: 0,
    }));
    yield { pieces, middle: [middle, level], boxes: [boxAt(middle, level, width / 2 + 3, height / 2 + 2)] };
  }
}

/** Ways to set `text` along a line, from the line's middle outward. `aside` moves it above the line. */
export function* along(paint, text, size, points, aside = 0) {
  const line = measured(points);
  const width = paint.measureText(text).width;
  const spare = (line.length - width) / 2 - 4;
  for (let shift = 0; shift <= spare; shift = shift > 0 ? -shift : STEP_PIXELS - shift) {
    const centre = line.length / 2 + shift;
    const forward = line.at(centre + width / 2)[0] >= line.at(centre - width / 2)[0] ? 1 : -1; // never upside down
    const [[x0, y0], [x1, y1]] = [-1, 1].map((end) => line.at(centre + (forward * end * width) / 2));
    const lift = [y1 - y0, x0 - x1].map((part) => (part * aside) / width);
    const at = (offset) => line.at(centre + forward * (offset - width / 2)).map((value, axis) => value + lift[axis]);
    const steps = Math.ceil(width / size);
    const spine = Array.from({ length: steps + 1 }, (_, step) => at((step * width) / steps));
    const pieces = straight(text, spine) ?? bent(paint, text, size, at);
    if (pieces) yield { pieces, middle: at(width / 2), boxes: spine.map(([x, y]) => boxAt(x, y, size * 0.55)) };
  }
}

export function boxAt(x, y, halfWidth, halfHeight = halfWidth) {
  return [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight];
}

/** All the halos first, so that none covers a neighbouring letter. */
export function letter(paint, pieces) {
  const screen = paint.getTransform();
  for (const method of ["strokeText", "fillText"]) {
    for (const { text, x, y, angle } of pieces) {
      paint.translate(x, y);
      paint.rotate(angle);
      paint[method](text, 0, 0);
      paint.setTransform(screen);
    }
  }
}

function straight(text, spine) {
  const [[x0, y0], [x1, y1]] = [spine[0], spine.at(-1)];
  const chord = Math.hypot(x1 - x0, y1 - y0);
  const strays = ([x, y]) => Math.abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) >= STRAIGHT_PIXELS * chord;
  return spine.some(strays) ? null : [{ text, x: (x0 + x1) / 2, y: (y0 + y1) / 2, angle: Math.atan2(y1 - y0, x1 - x0) }];
}

function bent(paint, text, size, at) {
  if (!SEPARABLE.test(text)) return null;
  const pieces = [];
  let done = 0;
  for (const character of text) {
    const width = paint.measureText(character).width;
    const [[x0, y0], [x1, y1]] = [at(done + width / 2 - size), at(done + width / 2 + size)];
    const [x, y] = at(done + width / 2);
    const angle = Math.atan2(y1 - y0, x1 - x0);
    const turned = (since, most) => since && Math.cos(angle - since.angle) < Math.cos(most);
    if (turned(pieces.at(-1), SHARPEST_TURN / 2) || turned(pieces[0], SHARPEST_TURN * 2)) return null;
    pieces.push({ text: character, x: (x0 + 2 * x + x1) / 4, y: (y0 + 2 * y + y1) / 4, angle });
    done += width;
  }
  return pieces;
}

function measured(points) {
  const reached = [0];
  for (let next = 1; next < points.length; next++) {
    reached.push(reached.at(-1) + Math.hypot(points[next][0] - points[next - 1][0], points[next][1] - points[next - 1][1]));
  }
  const length = reached.at(-1);
  const at = (wanted) => {
    const distance = Math.max(0, Math.min(length, wanted));
    const next = Math.max(1, reached.findIndex((far) => far >= distance));
    const share = (distance - reached[next - 1]) / (reached[next] - reached[next - 1] || 1);
    return points[next - 1].map((value, axis) => value + share * (points[next][axis] - value));
  };
  return { length, at };
}

/** On one line if it is short, and on two of about the same length if it has a space. */
function wrappings(paint, text) {
  const fitting = Math.floor((text.length * (text.includes(" ") ? 1.5 : 1) * WIDEST_PIXELS) / paint.measureText(text).width);
  const short = shortened(text, fitting);
  const spaces = [...short.matchAll(/ /g)].map((space) => space.index);
  if (!spaces.length) return [[short]];
  const off = (space) => Math.abs(space - short.length / 2);
  const cut = spaces.reduce((best, space) => (off(space) < off(best) ? space : best));
  const halves = [short.slice(0, cut), short.slice(cut + 1)];
  return paint.measureText(short).width <= WRAP_PIXELS ? [[short], halves] : [halves];
}
