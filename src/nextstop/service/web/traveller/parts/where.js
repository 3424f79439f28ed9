// Asking the traveller where they are.
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { locate, moveToPlace } from "../data/position.js";
import { option, plainTile } from "./controls.js";
import { findPlace } from "./place-search.js";
import { hint } from "./states.js";

export async function askWhere() {
  const place = await findPlace(t("Where are you?"), (close) => {
    const outcome = h("div", { role: "status" });
    async function useDevice() {
      fill(outcome, h("p", { class: "caption" }, t("Finding you…")));
      const obstacle = await locate();
      if (obstacle) fill(outcome, hint("alert", obstacle));
      else close();
    }
    return h("div", {},
      h("ul", { class: "options" }, option(plainTile("locate"), t("Use my position"), t("Or close this and tap the map"), useDevice)),
      outcome);
  });
  if (place) moveToPlace(place);
}
