// A place that was tapped on the map or linked to, and is in no list.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { placeOf, pointOf } from "../data/places.js";
import { moveToPlace } from "../data/position.js";
import { addToPlan } from "../plan/edits.js";
import { about } from "./about.js";
import { button } from "./controls.js";
import { ask } from "./dialog.js";
import { categoryOf, localName, named } from "./place.js";
import { toastProblem } from "./toast.js";
import { markVisited } from "./visit.js";

export async function showPlace(id) {
  const place = await placeOf(id).catch((error) => toastProblem(error, () => showPlace(id)));
  if (!place || document.querySelector("dialog")) return;
  const action = await ask(named(place), (close) => [
    h("div", { class: "about" }, h("span", { class: "facts" }, localName(place), categoryOf(place)), about(place)),
    h("div", { class: "actions" },
      pointOf(place) && button(t("I’m here"), () => close(moveToPlace), { icon: "place", look: "primary" }),
      button(t("Been here"), () => close(markVisited), { icon: "check" }),
      pointOf(place) && button(t("Add to plan"), () => close(addToPlan), { icon: "plus" })),
  ]);
  action?.(place);
}
