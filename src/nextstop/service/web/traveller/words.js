// Numbers and names as they are said to a traveller.
import { shortened } from "../shared/dom.js";

const LONGEST_NAME = 100; // a longer one would push the buttons off a phone's screen

/** A guide is named after its folder: "new-york" is New York, and "nyc" is NYC. */
export function titleOf(name) {
  const word = (text) => (/^[^aeiou]{2,3}$/i.test(text) ? text.toUpperCase() : capitalised(text));
  return name.split(/[-_ ]+/).map(word).join(" ");
}

export const capitalised = (text) => text.replace(/^./u, (first) => first.toUpperCase());

export const nameOf = (place) => shortened(place.name ?? place.category ?? "Unnamed place", LONGEST_NAME);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function duration(minutes) {
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return hours ? `${hours} h${rest ? ` ${rest} min` : ""}` : `${rest} min`;
}

export function distance(km) {
  if (km < 0.995) return `${Math.max(10, Math.round(km * 100) * 10)} m`;
  return `${km.toLocaleString("en", { maximumFractionDigits: km < 10 ? 1 : 0 })} km`;
}

export const MODES = {
  walk: { label: "Walk", by: "on foot" },
  cycle: { label: "Cycle", by: "by bicycle" },
  drive: { label: "Drive", by: "by car" },
};
