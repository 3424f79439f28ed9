// The guide's own map, as two canvases a little larger than the view: the ground below the routes, the names above.
// Leaflet moves and scales them, so dragging paints nothing until their edge comes into sight.
import { overlap, paintLabels } from "./labels.js";
import { L } from "./leaflet.js";
import { boxAt } from "./lettering.js";
import { paintSpecks } from "./marks.js";
import { paintScenery } from "./scenery.js";
import { tileSource } from "./tiles.js";

const MARGIN_PIXELS = 200;
const MOST_PIXELS = 16e6; // Safari refuses a larger canvas
const RETRY_MS = 4000;

/**
 * `covered` gives the `pins()` as pins.js describes them, the points of the `routes()`, and the `elements()` on top.
 * Call `makeRoom()` when they have changed. `placeAt(position)` gives the id of the place that is named there.
 */
export function addPicture(map, url, hasStreets, covered) {
  const element = map.getContainer();
  const sources = [hasStreets ? tileSource(url("map/scenery")) : async () => [], tileSource(url("map/places"))];
  const [ground, names] = ["tilePane", "shadowPane"].map((pane) => sheet(map, pane));
  let wanted, shown, retry, placeAt;

  async function update() {
    if (!map.getSize().x) return;
    const view = (wanted = viewOf(map));
    element.setAttribute("aria-busy", "true");
    const [scenery, places] = await Promise.all(sources.map((source) => source(view)));
    if (view !== wanted) return;
    clearTimeout(retry);
    if ([...scenery, ...places].includes(null)) retry = setTimeout(update, RETRY_MS);
    shown = { view, scenery: scenery.filter(Boolean), places: places.filter(Boolean) };
    paintAll();
    element.setAttribute("aria-busy", "false");
  }

  function paintAll() {
    if (!shown) return;
    const { view, scenery, places } = shown;
    const [paint, { colour }] = [ground(view), palette(element)];
    paintScenery(paint, scenery, view.zoom, colour);
    paintSpecks(paint, places, view, hasStreets, colour);
    paintNames();
  }

  function paintNames() {
    if (!shown) return;
    const { view, scenery, places } = shown;
    const inView = (at, shift = [0, 0]) => {
      const { x, y } = map.project(at, view.zoom).add(shift);
      return [x - view.left, y - view.top];
    };
    const pins = covered.pins().map((pin) => ({ ...pin, point: inView(pin.at, pin.shift) }));
    const routes = covered.routes().map((points) => points.map((at) => inView(at)));
    const surroundings = { view, pins, routes, reserved: boxesOf(covered.elements(), element), ...palette(element) };
    const named = paintLabels(names(view), [...scenery, ...places], surroundings);
    for (const pin of pins) pin.setNamed?.(named.some(({ id }) => id === pin.id));
    placeAt = (at) => named.find(({ box }) => overlap(box, boxAt(...inView(at), 1)))?.id;
  }

  map.on("mousemove", ({ latlng }) => element.classList.toggle("map-pointing", Boolean(placeAt?.(latlng))));
  map.on("moveend resize", update);
  map.on("drag", () => wanted === shown?.view && !wanted.bounds.contains(map.getBounds()) && update());
  for (const media of ["(prefers-color-scheme: dark)", "print"]) matchMedia(media).addEventListener("change", paintAll);
  update();
  return { makeRoom: paintNames, placeAt: (at) => placeAt?.(at) };
}

function viewOf(map) {
  const [zoom, { min, max }] = [map.getZoom(), map.getPixelBounds()];
  const [from, to] = [min.floor().subtract([MARGIN_PIXELS, MARGIN_PIXELS]), max.ceil().add([MARGIN_PIXELS, MARGIN_PIXELS])];
  const bounds = L.latLngBounds(map.unproject(from), map.unproject(to));
  return { zoom, left: from.x, top: from.y, width: to.x - from.x, height: to.y - from.y, margin: MARGIN_PIXELS, bounds };
}

/** Returns a function that lays the canvas over a view, blank, and gives its context. */
function sheet(map, pane) {
  const canvas = document.createElement("canvas");
  const overlay = L.svgOverlay(canvas, [[0, 0], [0, 0]], { pane }).addTo(map); // it takes any element
  return ({ width, height, bounds }) => {
    const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height)));
    Object.assign(canvas, { width: Math.round(width * density), height: Math.round(height * density) });
    overlay.setBounds(bounds);
    const paint = canvas.getContext("2d");
    paint.scale(density, density);
    return paint;
  };
}

function palette(element) {
  const style = getComputedStyle(element);
  return { colour: (name) => style.getPropertyValue(`--map-${name}`), font: style.fontFamily };
}

/** In a view of the map in `element`. */
function boxesOf(controls, element) {
  const { x, y } = element.getBoundingClientRect();
  return controls.map((control) => {
    const { left, top, right, bottom } = control.getBoundingClientRect();
    return [left - x, top - y, right - x, bottom - y].map((edge) => edge + MARGIN_PIXELS);
  });
}
