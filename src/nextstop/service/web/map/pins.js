// Numbered pins, which are buttons. Those that would hide one another stand apart, on a line to their place.
import { h } from "../shared/dom.js";
import { L } from "./leaflet.js";

const RADIUS = 14;
const SMALL_RADIUS = 7;
const LAYER = 100; // Leaflet stacks markers by their height on the screen, and near ones differ by less
const ON_TOP = 1_000_000;
const SHIFTS = [0, 1, 2].flatMap((ring) =>
  Array.from({ length: ring ? 8 * ring : 1 }, (_, step) => {
    const angle = (step * Math.PI) / (4 * ring || 1) - Math.PI / 2;
    return L.point(Math.cos(angle), Math.sin(angle)).multiplyBy(ring * 2 * RADIUS);
  }),
);

/** `here()` gives the visitor's position, if known, which pins stand clear of too. */
export function addPins(map, onPlace, here) {
  const layer = L.layerGroup().addTo(map);
  let pins = [];
  let chosen = null;

  function pinOf({ id, label, at, title, colour }) {
    const name = label ? `${label}. ${title}` : title;
    const button = h("button", { type: "button", class: label ? "map-pin" : "map-pin map-pin-small", "aria-label": name }, label);
    const holder = h("div", { class: "map-pin-holder" }, button, h("span", { class: "map-pin-title", dir: "auto", "aria-hidden": "true" }, title));
    if (colour) holder.style.setProperty("--pin", colour);
    const icon = L.divIcon({ html: holder, className: "", iconSize: [0, 0] });
    const marker = L.marker(at, { icon, keyboard: false, riseOnHover: true, riseOffset: 2 * ON_TOP });
    marker.on("click", () => onPlace?.(id)).addTo(layer);
    button.addEventListener("focus", () => button.matches(":focus-visible") && map.panInside(at, { padding: [60, 60] }));
    return { id, title, marker, holder, radius: label ? RADIUS : SMALL_RADIUS, shift: SHIFTS[0] };
  }

  function spread() {
    const taken = here() ? [map.project(here())] : [];
    for (const pin of pins.filter(({ radius }) => radius === RADIUS)) {
      const at = map.project(pin.marker.getLatLng());
      const isFree = (shift) => taken.every((other) => other.distanceTo(at.add(shift)) > 1.7 * RADIUS);
      const { x, y } = (pin.shift = SHIFTS.find(isFree) ?? SHIFTS[0]);
      taken.push(at.add(pin.shift));
      const styles = { x: `${x}px`, y: `${y}px`, reach: `${Math.hypot(x, y)}px`, angle: `${Math.atan2(y, x)}rad` };
      for (const [name, value] of Object.entries(styles)) pin.holder.style.setProperty(`--${name}`, value);
    }
  }

  function highlight(id) {
    chosen = id;
    for (const [turn, pin] of pins.entries()) {
      pin.holder.classList.toggle("map-pin-chosen", pin.id === id);
      // A pin stands apart from earlier ones, so its line must pass under them.
      pin.marker.setZIndexOffset(pin.id === id ? ON_TOP : pin.radius === RADIUS ? LAYER * (pins.length - turn) : 0);
    }
  }

  /** A title leans toward the middle, so that the map's edge does not cut it. */
  function lean() {
    for (const { marker, holder } of pins) {
      const across = map.latLngToContainerPoint(marker.getLatLng()).x / map.getSize().x;
      holder.style.setProperty("--lean", `${-100 * Math.max(0.1, Math.min(0.9, across))}%`);
    }
  }

  map.on({ zoomend: spread, moveend: lean });
  return {
    set(wanted) {
      layer.clearLayers();
      pins = wanted.map(pinOf);
      spread();
      lean();
      highlight(chosen);
    },
    highlight,
    spread,
    /** A pin whose name is painted beside it has no need of a title on top. */
    covered: () =>
      pins.map(({ id, title, marker, holder, shift, radius }) => {
        const setNamed = (isNamed) => holder.classList.toggle("map-pin-named", isNamed);
        return { id, title, at: marker.getLatLng(), shift, radius, setNamed };
      }),
  };
}
