// One suggestion.
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { clockTime, minutesBetween } from "../clock.js";
import { placeOf } from "../data/places.js";
import { about } from "../parts/about.js";
import { hasDoor, tile } from "../parts/kinds.js";
import { categoryOf, expectedStars, localName, named, wayTo, why } from "../parts/place.js";

const NEAR_MINUTES = 15;
const SAID_ELSEWHERE = ["near", "no_match", "match_closed"]; // by the walking time, and above the cards
const SOON_MINUTES = 60; // left on arrival

/** `at` is the local time that the list is for. */
export function summaryOf(place, number, at) {
  const reasons = place.why.filter(({ code }) => !SAID_ELSEWHERE.includes(code)).map(({ text }) => text);
  const isNear = place.why.some(({ code }) => code === "near") && (place.walk_minutes ?? Infinity) <= NEAR_MINUTES;
  return [
    tile(place, h("span", { class: "number" }, number)),
    h("span", { class: "lines" },
      h("span", { class: "title" }, h("b", {}, named(place)), expectedStars(place)),
      localName(place),
      h("span", { class: "facts" }, categoryOf(place), wayTo(place), hoursOf(place, at)),
      why(isNear && reasons.length < 2 ? [...reasons, t("close by")] : reasons)),
  ];
}

export function detailsOf(place) {
  const details = h("div", { class: "about" });
  // The card is of use without them, and a server that is down is reported by the list.
  placeOf(place.place_id).then((whole) => fill(details, about(whole)), () => {});
  return details;
}

function hoursOf(place, at) {
  if (!place.open) return place.open === null && hasDoor(place) && h("span", {}, t("Hours not known"));
  const left = place.open_until && minutesBetween(at, place.open_until);
  if (!place.open_until || left >= 24 * 60) return h("span", { class: "open" }, t("Open 24 hours"));
  const time = place.open_until.includes("T00:00") ? t("midnight") : clockTime(place.open_until);
  const soon = left - (place.walk_minutes ?? 0) < SOON_MINUTES;
  return h("span", { class: soon ? "closing" : "open" }, soon ? t("Closes at {time}", { time }) : t("Open until {time}", { time }));
}
