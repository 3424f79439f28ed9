// The Places tab: a map beside either the list of what to do, or one place's form.

import { createMap } from "../../map/map.js";
import { latestOnly } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { failure } from "../parts.js";
import { addingView } from "./adding.js";
import { listView } from "./list.js";
import { placeView } from "./place.js";
import { hrefOf } from "./pieces.js";

export function placesSection(api) {
  const panel = h("div", { class: "editor-panel" });
  const canvas = h("div", { class: "editor-canvas", role: "group", "aria-label": "Map. Choose a place on it to edit it." });
  const hint = h("p", { class: "editor-hint", role: "status" });
  const frame = h("div", { class: "editor-map", hidden: true }, canvas, hint);
  const element = h("div", { class: "editor" }, frame, panel);
  const latest = latestOnly();
  let map, choices, picked, list;

  /** What the views share. `drafts` holds each place's unsaved changes, so that looking at another loses none. */
  const editor = {
    api,
    drafts: new Map(),
    act: (operation, body) => api.post(`editor/${operation}`, body),
    show(places, { numbered = true, move = true } = {}) {
      const pins = places.map((place, at) => ({ id: place.place_id, label: numbered ? `${at + 1}` : "•", lat: place.lat, lon: place.lon, title: place.name ?? "" }));
      const located = pins.filter((pin) => pin.lat != null);
      map?.setPins(located);
      map?.highlight(numbered ? null : pins[0]?.id);
      if (move) map?.fit(located.map((pin) => [pin.lat, pin.lon]), 48);
    },
    /** The next tap on the map goes to `then(lat, lon)`. Without `then`, a tap opens a place again. */
    pick(then) {
      picked = then;
      fill(hint, then && "Tap the map where the place is.");
      if (then) frame.scrollIntoView({ block: "nearest" });
    },
  };

  function onTap(lat, lon) {
    const then = picked;
    editor.pick();
    then?.(Number(lat.toFixed(6)), Number(lon.toFixed(6)));
  }

  async function onPlace(id) {
    if (!picked) return (location.hash = hrefOf(id));
    const { lat, lon } = await api.get("editor/details", { place: id }).catch(() => ({}));
    if (lat != null) onTap(lat, lon);
  }

  async function prepare() {
    const [guide, known] = await Promise.all([api.get(""), api.get("editor/choices")]);
    if (choices) return;
    Object.assign(editor, { guide, choices: (choices = known), hasMap: Boolean(guide.bounds) });
    if (!guide.bounds) return;
    frame.hidden = false;
    map = createMap(canvas, guide, { onTap, onPlace });
    new ResizeObserver(() => canvas.clientHeight && map.resize()).observe(canvas);
  }

  /** Each view is a promise of its element, and of `shown()` to call once that is in the page. */
  async function viewOf(route) {
    if (!choices) await prepare();
    if (!route) return (list ??= listView(editor))();
    if (route.startsWith("+")) return addingView(editor, route === "+event");
    return placeView(editor, await api.get("editor/details", { place: decodeURIComponent(route) }));
  }

  async function reload({ isNew = false } = {}) {
    panel.setAttribute("aria-busy", true);
    editor.pick();
    const failed = (error) => ({ element: [failure(error, reload), h("a", { class: "button", href: "#places" }, "All places")] });
    const view = await latest(viewOf(location.hash.split("/")[1]).catch(failed));
    fill(panel, view.element).removeAttribute("aria-busy");
    view.shown?.();
    if (!isNew) return;
    panel.querySelector("h2")?.focus({ preventScroll: true });
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  addEventListener("hashchange", ({ oldURL }) => {
    const isWithin = [oldURL, location.href].every((url) => new URL(url).hash.startsWith("#places"));
    if (!element.isConnected || !isWithin) return;
    document.querySelector("dialog[open]")?.close(); // it asks about the place that was left
    reload({ isNew: true });
  });
  return { element, reload };
}
