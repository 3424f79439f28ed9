// The map, and what the open view has put on it. In a guide without coordinates all of this does nothing.
import { createMap } from "../map/map.js";
import { h } from "../shared/dom.js";
import { on } from "./data/changes.js";
import { pointOf } from "./data/places.js";
import { here, locate, moveTo } from "./data/position.js";
import { guide } from "./data/session.js";
import { iconButton } from "./parts/controls.js";
import { showPlace } from "./parts/place-dialog.js";
import { toast } from "./parts/toast.js";
import { nameOf } from "./words.js";

const SMALL_PX = 400;
const BUTTONS_PX = 76; // that float over the top of the map

const canvas = h("div", { class: "canvas", role: "group", "aria-label": "Map. Arrow keys move it; plus and minus zoom." });
let map;
let scene = { pins: [], routes: [], also: [] };

export function stageElement() {
  const useDevice = async () => toast((await locate()) ?? "Starting from your position.");
  return h("section", { class: "stage", "aria-label": "Map" },
    iconButton("locate", "Use my position", useDevice, { look: "floating" }), canvas);
}

export function openMap() {
  map = createMap(canvas, guide, { onTap, onPlace });
  map.setHere(here.point);
  on("position", () => map.setHere(here.point));
  new ResizeObserver(reframe).observe(canvas);
}

export const pinOf = (place, label, colour) =>
  pointOf(place) && { id: place.place_id, label: String(label), lat: place.lat, lon: place.lon, title: nameOf(place), colour };

/** `also` are more points to keep in view; a small map shows only `closeUp`, if given. `onPin` is told a pin's id. */
export function stage({ pins = [], routes = [], also = [], closeUp = null, chosen = null, onPin }) {
  const before = scene;
  scene = { pins: pins.filter(Boolean), routes, also: also.filter(Boolean), closeUp, onPin };
  const differs = (part) => JSON.stringify(part(scene)) !== JSON.stringify(part(before));
  if (differs((each) => each.pins)) map?.setPins(scene.pins);
  if (differs((each) => each.routes)) map?.setRoutes(routes);
  if (differs(framed)) reframe();
  highlight(chosen);
}

export const highlight = (id) => map?.highlight(id);

function framed({ pins, also, closeUp }) {
  return (canvas.clientHeight < SMALL_PX && closeUp) || [...pins.map(pointOf), ...also];
}

export function reframe() {
  if (!map || !canvas.clientHeight) return;
  map.resize();
  const margin = Math.max(24, Math.min(canvas.clientWidth, canvas.clientHeight) / 10);
  const points = framed(scene);
  const top = Math.max(margin, Math.min(BUTTONS_PX, canvas.clientHeight / 3));
  map.fit(points.length ? points : [here.point], { top, right: margin + 16, bottom: margin + 16, left: margin + 16 });
}

function onTap(lat, lon) {
  const before = here;
  moveTo({ point: [lat, lon], label: "your pin" });
  toast("Starting from where you tapped.", ["Undo", () => moveTo(before)]);
}

function onPlace(id) {
  if (scene.onPin && scene.pins.some((pin) => pin.id === id)) scene.onPin(id);
  else showPlace(id);
}
