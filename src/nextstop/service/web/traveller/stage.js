// The map, and what the open view has put on it. In a guide without coordinates all of this does nothing.
import { createMap } from "../map/map.js";
import { h } from "../shared/dom.js";
import { t } from "../shared/language.js";
import { on } from "./data/changes.js";
import { pointOf } from "./data/places.js";
import { here, locate, moveTo } from "./data/position.js";
import { guide } from "./data/session.js";
import { iconButton } from "./parts/controls.js";
import { showPlace } from "./parts/place-dialog.js";
import { toast } from "./parts/toast.js";
import { nameOf } from "./words.js";

const SMALL_PX = 400;
const STRIP_PX = 150; // too low to show more than one point
const BUTTONS_PX = 76; // that float over the top of the map
const SCALE_PX = 58; // and the scale and credit at its foot
const PAPER = { width: 680, height: 400 };
const SETTLING_MS = 400; // longer than the map takes to glide

const canvas = h("div", { class: "canvas", role: "group", "aria-label": t("Map. Arrow keys move it; plus and minus zoom.") });
let map, routesDrawn;
let walk = []; // the streets of a route that has a single leg
let scene = { pins: [], routes: [], also: [] };

export function stageElement() {
  const useDevice = async () => toast((await locate()) ?? t("Starting from your position."));
  return h("section", { class: "stage", "aria-label": t("Map") },
    iconButton("locate", t("Use my position"), useDevice, { look: "floating" }), canvas);
}

/** `title` lies over the map on a phone. */
export function openMap(title) {
  map = createMap(canvas, guide, { onTap, onPlace, over: [title, canvas.previousElementSibling] });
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
  if (differs((each) => each.routes)) routesDrawn = drawRoutes(routes);
  if (differs(framed)) reframe();
  highlight(chosen);
}

export const highlight = (id) => map?.highlight(id);

async function drawRoutes(routes) {
  walk = [];
  const ways = await map?.setRoutes(routes);
  if (routes[0]?.points?.length !== 2) return;
  [walk] = ways;
  if (framed(scene) === scene.closeUp) reframe();
}

function framed({ pins, also, closeUp }) {
  if (canvas.clientHeight < STRIP_PX) return closeUp ? closeUp.slice(-1) : [];
  return (canvas.clientHeight < SMALL_PX && closeUp) || [...pins.map(pointOf), ...also];
}

/** Draw the map at a size that suits paper, print the page, and put the map back. */
export async function printWithMap() {
  Object.assign(canvas.style, { width: `${PAPER.width}px`, height: `${PAPER.height}px` });
  reframe();
  await routesDrawn;
  do await new Promise((waited) => setTimeout(waited, SETTLING_MS));
  while (canvas.ariaBusy === "true");
  const printed = new Promise((done) => addEventListener("afterprint", done, { once: true }));
  print();
  await printed;
  Object.assign(canvas.style, { width: "", height: "" });
}

/** For the print stylesheet, which cannot measure the screen. */
function noteSize() {
  const { clientWidth: width, clientHeight: height } = canvas;
  const scale = Math.min(PAPER.width / width, PAPER.height / height);
  for (const [name, value] of Object.entries({ width: `${width}px`, height: `${height}px`, scale })) {
    canvas.parentElement.style.setProperty(`--${name}`, value);
  }
}

function reframe() {
  if (!map || !canvas.clientHeight) return;
  map.resize();
  noteSize();
  const margin = Math.max(42, Math.min(canvas.clientWidth, canvas.clientHeight) / 14);
  const points = framed(scene);
  const close = points === scene.closeUp;
  const [top, bottom] = [BUTTONS_PX, SCALE_PX].map((wanted) => Math.max(margin, Math.min(wanted, canvas.clientHeight / 2.4)));
  const padding = { top, right: margin, bottom, left: margin };
  map.fit(close ? [...points, ...walk] : points.length ? points : [here.point], padding);
}

function onTap(lat, lon) {
  const before = here;
  moveTo({ point: [lat, lon], label: t("your pin") });
  toast(t("Starting from where you tapped."), [t("Undo"), () => moveTo(before)]);
}

function onPlace(id) {
  if (scene.onPin && scene.pins.some((pin) => pin.id === id)) scene.onPin(id);
  else showPlace(id);
}
