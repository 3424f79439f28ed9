// A guide's map, with the visitor's position, numbered pins and routes on it.
import { L } from "./leaflet.js";

const CLOSEST_FIT = 17;

export function createMap(element, guide, { onTap, onPlace } = {}) {
  element.classList.add("map");
  const map = L.map(element, { maxZoom: 19 });
  map.fitBounds(guide.bounds ?? [[-60, -180], [75, 180]]);
  map.on("click", ({ latlng }) => onTap?.(latlng.lat, latlng.wrap().lng));
  const [routes, pins, here] = [1, 2, 3].map(() => L.layerGroup().addTo(map));
  const buttons = new Map();

  return {
    setHere(point) {
      here.clearLayers();
      if (point) L.marker(point, { icon: L.divIcon({ className: "map-here", iconSize: [18, 18] }), keyboard: false }).addTo(here);
    },
    setPins(wanted) {
      pins.clearLayers();
      buttons.clear();
      for (const { id, label, lat, lon, title, colour } of wanted) {
        const button = Object.assign(document.createElement("button"), { type: "button", className: "map-pin", textContent: label, title });
        button.setAttribute("aria-label", `${label}. ${title}`);
        if (colour) button.style.setProperty("--pin", colour);
        const icon = L.divIcon({ html: button, className: "", iconSize: [30, 30] });
        L.marker([lat, lon], { icon, keyboard: false }).on("click", () => onPlace?.(id)).addTo(pins);
        buttons.set(id, button);
      }
    },
    highlight(chosen) {
      for (const [id, button] of buttons) button.classList.toggle("map-pin-chosen", id === chosen);
    },
    setRoutes(wanted) {
      routes.clearLayers();
      for (const { points, colour } of wanted) L.polyline(points, { color: colour ?? "#c2410c", interactive: false }).addTo(routes);
    },
    fit(points, padding = 40) {
      if (points.length) map.fitBounds(points, { padding: [padding, padding], maxZoom: CLOSEST_FIT });
    },
    resize: () => map.invalidateSize(),
  };
}
