// Finding a place by its name.
import { latestOnly } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { t, tn } from "../../shared/language.js";
import { kmBetween, pointOf } from "../data/places.js";
import { here } from "../data/position.js";
import { api } from "../data/session.js";
import { distance } from "../words.js";
import { option, searchBox } from "./controls.js";
import { ask } from "./dialog.js";
import { tile } from "./kinds.js";
import { categoryOf, localName, named } from "./place.js";
import { adviceOn } from "./states.js";

const TYPING_MS = 180;
const MOST_FOUND = 12;

/** Settles with the place chosen. `above(close)` may offer something else first. */
export function findPlace(title, above = () => null) {
  return ask(title, (close) => {
    const latest = latestOnly();
    const [status, results] = [h("p", { class: "caption", role: "status" }), h("ul", { class: "options" })];
    const { input, element } = searchBox(t("Search by name"), { autofocus: true, oninput: () => search(TYPING_MS) });
    let showing;

    function search(delay) {
      const q = input.value.trim();
      showing = (async () => {
        await latest(new Promise((typed) => setTimeout(typed, delay)));
        // Addresses end up in proxies' logs, so this one tells only the neighbourhood.
        const near = q ? here?.point.map((degrees) => degrees.toFixed(2)).join() : null;
        try {
          const found = await latest(api.get("places", { q: q || null, near, limit: MOST_FOUND }));
          const none = t("No place has that name. Try fewer letters, or another spelling.");
          fill(status, !q ? t("Well known here") : found.length ? tn("{count} place", "{count} places", found.length) : none);
          fill(results, found.map((place) => placeOption(place, close)));
        } catch (error) {
          fill(status, adviceOn(error));
          fill(results);
        }
      })();
    }

    async function takeFirst(event) {
      event.preventDefault();
      if (!input.value.trim()) return;
      search(0);
      await showing;
      results.querySelector("button")?.click();
    }

    search(0);
    return [h("form", { role: "search", onsubmit: takeFirst }, element), above(close), status, results];
  }, "tall");
}

function placeOption(place, choose) {
  const away = here && pointOf(place) && h("span", {}, distance(kmBetween(here.point, pointOf(place))));
  const facts = h("span", { class: "facts" }, localName(place), categoryOf(place), away, place.closed && h("span", {}, t("Closed for good")));
  return option(tile(place), named(place), facts, () => choose(place));
}
