// A place that was tapped on the map, and is in no list.
import { h } from "../../shared/dom.js";
import { placeOf } from "../data/places.js";
import { moveToPlace } from "../data/position.js";
import { addToPlan } from "../plan/edits.js";
import { button } from "./controls.js";
import { ask } from "./dialog.js";
import { about, categoryOf, named } from "./place.js";
import { toastProblem } from "./toast.js";
import { markVisited } from "./visit.js";

export async function showPlace(id) {
  const place = await placeOf(id).catch((error) => toastProblem(error, () => showPlace(id)));
  if (!place || document.querySelector("dialog")) return;
  const action = await ask(named(place), (close) => [
    h("div", { class: "about" }, categoryOf(place), about(place)),
    h("div", { class: "actions" },
      button("I’m here", () => close(moveToPlace), { icon: "place", look: "primary" }),
      button("Been here", () => close(markVisited), { icon: "check" }),
      button("Add to plan", () => close(addToPlan), { icon: "plus" })),
  ]);
  action?.(place);
}
