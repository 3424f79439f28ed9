// The pieces in which a place is described.
import { fill, h, isolated } from "../../shared/dom.js";
import { placeOf } from "../data/places.js";
import { capitalised, distance, duration, nameOf } from "../words.js";
import { icon } from "./icons.js";

const LONGEST_WALK_MINUTES = 60;

export const named = (place) => isolated(nameOf(place));

/** The name of a place known only by its id, filled in when it arrives. */
export function namedById(id) {
  const name = isolated("…");
  placeOf(id).then(nameOf, () => id).then((text) => fill(name, text));
  return name;
}

/** Left out where it would only repeat the name. */
export function categoryOf(place) {
  return place.category && place.category !== nameOf(place) ? h("bdi", { class: "category" }, place.category) : null;
}

export function expectedStars({ stars }) {
  if (stars == null) return null;
  return h("span", { class: "stars", title: "The rating we expect you to give" },
    icon("star"), stars.toFixed(1), h("span", { class: "visually-hidden" }, " stars expected"));
}

export function wayTo({ walk_minutes: minutes, distance_km: km }) {
  if (km == null) return null;
  if (minutes == null || minutes > LONGEST_WALK_MINUTES) return h("span", {}, `${distance(km)} away`);
  return h("span", { class: "way" }, icon("walk"), minutes ? duration(minutes) : "Right here", h("span", { class: "visually-hidden" }, minutes ? " walk" : ""));
}

export function why(reasons) {
  const parts = reasons.map((reason) => h("span", {}, capitalised(reason)));
  return parts.length ? h("span", { class: "facts why" }, parts) : null;
}

export function about(place) {
  const { description, opening_hours: hours, extra } = place;
  const website = /^https?:\/\//i.test(extra.website) && h("a", { href: extra.website, target: "_blank", rel: "noreferrer" }, "Website", icon("out"));
  const rules = hours?.split(/;\s*/).map((rule) => isolated(rule.replaceAll("-", "–")));
  return [
    description && h("p", { class: "description", dir: "auto" }, description),
    (hours || website) && h("p", { class: "small-print" }, hours && [icon("clock"), h("span", { class: "rules" }, rules)], website),
  ];
}

/** A card that opens to show `details()`. `onToggle` is told whether it is now open. */
export function unfolding(key, summary, details, open, onToggle) {
  const attributes = { type: "button", class: "summary", "aria-expanded": open, "data-key": key, onclick: () => onToggle(!open) };
  return [h("button", attributes, summary), open && h("div", { class: "details" }, details())];
}
