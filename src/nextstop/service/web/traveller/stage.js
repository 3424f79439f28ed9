// The map, and what the open view has put on it. In a guide without coordinates all of this does nothing.
import { h } from "../shared/dom.js";
import { on } from "./data/changes.js";
import { pointOf } from "./data/places.js";
import { here, locate, moveTo } from "./data/position.js";
import { guide } from "./data/session.js";
import { iconButton } from "./parts/controls.js";
import { showPlace } from "./parts/place-dialog.js";
import { toast } from "./parts/toast.js";
import { nameOf } from "./words.js";

const canvas = h("div", { class: "canvas" });
let map;
let scene = { pins: [] };

export function stageElement() {
  const useDevice = async () => toast((await locate()) ?? "Starting from your position.");
  return h("section", { class: "stage", "aria-label": "Map" },
    iconButton("locate", "Use my position", useDevice, { look: "floating" }), canvas);
}

export async function openMap() {
  const { createMap } = await import("../map/map.js");
  map = createMap(canvas, guide, { onTap, onPlace });
  map.setHere(here.point);
  on("position", () => map.setHere(here.point));
  new ResizeObserver(reframe).observe(canvas);
}

export const pinOf = (place, label, colour) =>
  pointOf(place) && { id: place.place_id, label: String(label), lat: place.lat, lon: place.lon, title: nameOf(place), colour };

/** `also` are more points to keep in view. `onPin` is told the id of a pin that is tapped. */
export function stage({ pins = [], routes = [], also = [], chosen = null, onPin }) {
  const before = JSON.stringify([scene.pins, scene.routes, scene.also]);
  scene = { pins: pins.filter(Boolean), routes, also: also.filter(Boolean), onPin };
  if (before !== JSON.stringify([scene.pins, scene.routes, scene.also])) {
    map?.setPins(scene.pins);
    map?.setRoutes(routes);
    reframe();
  }
  highlight(chosen);
}

export const highlight = (id) => map?.highlight(id);

export function reframe() {
  if (!map || !canvas.clientHeight) return;
  map.resize();
  const margin = Math.max(28, Math.min(canvas.clientWidth, canvas.clientHeight) / 9);
  const points = [...scene.pins.map(pointOf), ...(scene.also ?? [])];
  map.fit(points.length ? points : [here.point], { top: Math.max(margin, 76), right: margin, bottom: margin + 12, left: margin });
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
