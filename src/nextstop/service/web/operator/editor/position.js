// A place's position: typed, or picked on the map.

import { h } from "../../shared/dom.js";

export function positionPart(editor, form, place) {
  function picked(lat, lon) {
    form.set("lat", lat);
    form.set("lon", lon);
    editor.show([{ ...place, lat, lon }], { numbered: false, move: false });
    form.controls.lat.scrollIntoView({ block: "nearest" });
  }
  const pick = h("button", { class: "button", type: "button", onclick: () => editor.pick(picked) }, "Pick on the map");
  return [form.grid("address*", "lat", "lon"), editor.hasMap && h("div", { class: "actions" }, pick)];
}
