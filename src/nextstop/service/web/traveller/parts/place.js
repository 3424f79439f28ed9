// The pieces in which a place is described.
import { fill, h, isolated } from "../../shared/dom.js";
import { locale, t } from "../../shared/language.js";
import { placeOf } from "../data/places.js";
import { capitalised, distance, duration, localNameOf, nameOf, sortOf } from "../words.js";
import { icon } from "./icons.js";

const LONGEST_RIDE_MINUTES = 120;
const LONGEST_WALK_MINUTES = 60;

export const named = (place) => isolated(nameOf(place));

/** The name of a place known only by its id, filled in when it arrives. */
export function namedById(id) {
  const name = isolated("…");
  placeOf(id).then(nameOf, () => id).then((text) => fill(name, text));
  return name;
}

export const localName = (place) => localNameOf(place) && h("bdi", { class: "local-name" }, localNameOf(place));

/** Left out where it would only repeat the name. */
export function categoryOf(place) {
  const sort = sortOf(place);
  return sort && sort !== nameOf(place) ? h("bdi", { class: "category" }, sort) : null;
}

export function expectedStars({ stars }) {
  if (stars == null) return null;
  return h("span", { class: "stars", title: t("The rating we expect you to give") },
    icon("star"), stars.toLocaleString(locale, { minimumFractionDigits: 1, maximumFractionDigits: 1 }), h("span", { class: "visually-hidden" }, " ", t("stars expected")));
}

export function wayTo({ walk_minutes: minutes, transit_minutes: riding, distance_km: km }) {
  if (km == null) return null;
  if (riding && riding <= LONGEST_RIDE_MINUTES) {
    return h("span", { class: "way" }, icon("transit"), duration(riding), h("span", { class: "visually-hidden" }, " ", t("by public transport")));
  }
  if (minutes == null || minutes > LONGEST_WALK_MINUTES) return h("span", {}, t("{distance} away", { distance: distance(km) }));
  return h("span", { class: "way" }, icon("walk"), minutes ? duration(minutes) : t("Right here"), h("span", { class: "visually-hidden" }, minutes > 0 && [" ", t("on foot")]));
}

export function why(reasons) {
  const parts = reasons.map((reason) => h("span", {}, capitalised(reason)));
  return parts.length ? h("span", { class: "facts why" }, parts) : null;
}

/** A card that opens to show `details()`. `onToggle` is told whether it is now open. */
export function unfolding(key, summary, details, open, onToggle) {
  const attributes = { type: "button", class: "summary", "aria-expanded": open, "data-key": key, onclick: () => onToggle(!open) };
  return [h("button", attributes, summary), open && h("div", { class: "details" }, details())];
}
