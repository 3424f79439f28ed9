// A guide's map, with the visitor's position, numbered pins and routes on it.
import { guideApi, latestOnly } from "../shared/api.js";
import { h, moves } from "../shared/dom.js";
import { locale, t } from "../shared/language.js";
import { L } from "./leaflet.js";
import { addPicture } from "./picture.js";
import { addPins } from "./pins.js";
import { decoded } from "./polyline.js";

const CLOSEST = 19;
const CLOSEST_FIT = 17;
const DOUBLE_TAP_MS = 300;
const HERE_RADIUS = 10;
const HALT = { className: "map-halt", radius: 5, interactive: false };
// Leaflet's own stops at 85°, and would squash a picture that reaches further, as it does when zoomed far out.
const CRS = { ...L.CRS.EPSG3857, projection: { ...L.Projection.SphericalMercator, MAX_LATITUDE: 89.9999 } };
const OSM_LINK = h("a", { href: "https://www.openstreetmap.org/copyright", target: "_blank", rel: "noreferrer" }, "OpenStreetMap");
const OSM_CREDIT = h("span", {}, t("© {osm} contributors", { osm: OSM_LINK })).innerHTML;

/** `guide` is the guide's public summary, and must have `bounds`. Names keep clear of the elements in `over`. */
export function createMap(element, guide, { onTap, onPlace, over = [] } = {}) {
  // Places on both sides of the date line are drawn side by side.
  const beside = ([lat, lon]) => [lat, lon + 360 * Math.round((guide.centre[1] - lon) / 360)];
  const api = guideApi(guide.name);
  const map = framedMap(element, guide);
  const routes = L.layerGroup().addTo(map);
  const here = L.marker([0, 0], { icon: L.divIcon({ className: "map-here", iconSize: null }), keyboard: false, interactive: false });
  const position = () => map.hasLayer(here) && here.getLatLng();
  const pins = addPins(map, onPlace, position);
  let ways = [];
  const covered = {
    pins: () => [...pins.covered(), ...(position() ? [{ at: position(), radius: HERE_RADIUS }] : [])],
    routes: () => ways.filter((way) => !way.isStraight).map((way) => way.points),
    elements: () => [...over, ...element.querySelectorAll(".leaflet-control")],
  };
  const picture = guide.tiles ? null : addPicture(map, api.url, guide.has_streets, covered);
  if (guide.tiles) addTiles(map, guide.tiles);
  const [latest, whenStill] = [latestOnly(), afterZooming(map)];

  // A tap waits to see whether it is half of a double one, which zooms.
  let tapping;
  map.on("dblclick", () => clearTimeout(tapping));
  map.on("click", ({ latlng }) => {
    const id = picture?.placeAt(latlng);
    clearTimeout(tapping);
    tapping = setTimeout(() => (id && onPlace ? onPlace(id) : onTap?.(latlng.lat, latlng.wrap().lng)), DOUBLE_TAP_MS);
  });

  /** A line for each leg. An estimate is dashed, as is everything when the server does not answer. */
  async function waysOf({ legs, points, colour, mode }) {
    if (legs) {
      return legs.map((leg) => ({ points: decoded(leg.polyline).map(beside), colour: leg.colour ?? colour, isStraight: leg.estimated, isRide: "trip_id" in leg }));
    }
    const asked = guide.has_streets && points.length > 1 && api.post("map/path", { stops: points, mode }).catch(() => null);
    const found = (await asked)?.legs ?? [{ points, estimated: true }];
    return found.map((leg) => ({ points: leg.points.map(beside), colour, isStraight: leg.estimated }));
  }

  return {
    setHere(point) {
      if (point) here.setLatLng(beside(point)).addTo(map);
      else here.remove();
      pins.spread();
      picture?.makeRoom();
    },
    setPins(wanted) {
      pins.set(wanted.map((pin) => ({ ...pin, at: beside([pin.lat, pin.lon]) })));
      picture?.makeRoom();
    },
    highlight: pins.highlight,
    /** A route has the `legs` of a plan, or `points` that are its stops. Resolves with the points of each as it is drawn. */
    async setRoutes(wanted) {
      const found = await latest(Promise.all(wanted.map(waysOf)));
      ways = found.flat();
      routes.clearLayers();
      for (const { points } of ways) L.polyline(points, { className: "map-route-edge", interactive: false }).addTo(routes);
      for (const { points, colour, isStraight, isRide } of ways) {
        const className = `map-route${isStraight ? " map-route-straight" : ""}${isRide ? " map-route-ride" : ""}`;
        const halts = isRide ? [points[0], points.at(-1)] : [];
        const shapes = [L.polyline(points, { className, interactive: false }), ...halts.map((at) => L.circleMarker(at, HALT))];
        for (const shape of shapes) shape.addTo(routes).getElement().style.setProperty("--pin", colour ?? "");
      }
      picture?.makeRoom();
      return found.map((legs) => legs.flatMap(({ points }) => points));
    },
    /** `padding` is in pixels: one number, or `{ top, right, bottom, left }`. */
    fit(points, padding = 40) {
      const { top = padding, right = padding, bottom = padding, left = padding } = padding;
      if (!points.length) return;
      const margins = { paddingTopLeft: [left, top], paddingBottomRight: [right, bottom] };
      whenStill(() => map.fitBounds(points.map(beside), { ...margins, maxZoom: CLOSEST_FIT, animate: moves() }));
    },
    resize: () => map.invalidateSize(),
  };
}

/** Leaflet ignores a move that is asked for during a zoom, so the last such waits for its end. */
function afterZooming(map) {
  let isZooming, mayBegin, waiting;
  function go() {
    if (isZooming || mayBegin || !waiting) return;
    const move = waiting;
    waiting = null;
    move();
    mayBegin = moves(); // a zoom begins only with the next frame
    requestAnimationFrame(() => {
      mayBegin = false;
      go();
    });
  }
  map.on("zoomanim", () => (isZooming = true));
  map.on("zoomend", () => {
    isZooming = false;
    requestAnimationFrame(go);
  });
  return (move) => {
    waiting = move;
    go();
  };
}

function framedMap(element, guide) {
  element.classList.add("map");
  element.classList.toggle("map-surveyed", guide.has_streets && !guide.tiles);
  const map = L.map(element, {
    crs: CRS,
    minZoom: 2,
    maxZoom: CLOSEST,
    zoomSnap: guide.tiles ? 1 : 0.25, // images blur between whole zooms
    zoomControl: false,
    attributionControl: false,
    zoomAnimation: moves(),
    inertia: moves(),
  });
  map.fitBounds(guide.bounds, { maxZoom: CLOSEST_FIT });
  const credits = L.control.attribution({ prefix: false }).addTo(map);
  if (guide.has_streets) credits.addAttribution(OSM_CREDIT);
  L.control.zoom({ position: "bottomright", zoomInTitle: t("Zoom in"), zoomOutTitle: t("Zoom out") }).addTo(map);
  L.control.scale({ imperial: locale === "en-US" }).addTo(map);
  return map;
}

function addTiles(map, { url, attribution }) {
  // Leaflet takes a credit as HTML, and the operator's is text.
  L.tileLayer(url, { maxZoom: CLOSEST, attribution: h("span", {}, attribution).innerHTML }).addTo(map);
}
