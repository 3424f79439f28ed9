// Changing a plan. Each change plans again, says what came of it, and can be undone.
import { h } from "../../shared/dom.js";
import { minutesBetween, now } from "../clock.js";
import { emit } from "../data/changes.js";
import { record } from "../data/outbox.js";
import { pointOf } from "../data/places.js";
import { here } from "../data/position.js";
import { api } from "../data/session.js";
import { avoiding, freeing, pinning, planTrip, stopsOf, trip, want } from "../data/trip.js";
import { option } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { categoriesLike, tile } from "../parts/kinds.js";
import { categoryOf, expectedStars, named, wayTo } from "../parts/place.js";
import { toast, toastProblem } from "../parts/toast.js";
import { counted } from "../words.js";

const ALTERNATIVES = 6;

/** Settles with whether there is a new plan. `outcome(before)` words what happened. */
export async function replan(revise, outcome) {
  const before = { ...trip };
  emit("planning", true);
  try {
    await planTrip(revise);
  } catch (error) {
    toastProblem(error, () => replan(revise, outcome));
    return false;
  } finally {
    emit("planning", false);
  }
  if (outcome) toast(outcome(before.plan), ["Undo", () => replan(() => before.request)]);
  return true;
}

export const pin = (place) => replan((request) => pinning(request, place.place_id), () => fateOf(place, " is pinned, and will stay in the plan."));
export const release = (id) => replan((request) => freeing(request, id));
export const remove = (place) => replan((request) => avoiding(request, place.place_id), () => [named(place), " is out of the plan."]);
export const planAgain = () => replan((request) => ({ ...request, seed: (request.seed ?? 0) + 1 }), difference);

export function isUnderWay({ stops, back }) {
  return stops.length > 0 && minutesBetween(stops[0].arrive, now()) > 0 && minutesBetween(now(), back) > 0;
}

export function goOnFromHere() {
  return replan((request) => ({ ...request, previous: trip.plan, now: now(), here: here.place ?? here.point }), difference);
}

export async function addToPlan(place) {
  try {
    await want(place.place_id);
  } catch (error) {
    return toastProblem(error, () => addToPlan(place));
  }
  const words = trip.plan ? fateOf(place, " is in your plan.") : [named(place), " will be in your plan."];
  toast(words, [trip.plan ? "View" : "Make it", () => (location.hash = "#plan")]);
}

export async function swap(stop) {
  const exclude = [...stopsOf(trip.plan).map(({ place_id }) => place_id), ...(trip.request.avoid ?? [])];
  const question = { near: pointOf(stop), at: stop.arrive, categories: categoriesLike(stop.category), exclude, k: ALTERNATIVES };
  const answer = await api.post("recommend", question).catch((error) => toastProblem(error, () => swap(stop)));
  if (!answer || document.querySelector("dialog")) return;
  const others = answer.suggestions.filter(pointOf);
  const other = await ask(["Instead of ", named(stop)], (close) => {
    const facts = (place) => h("span", { class: "facts" }, categoryOf(place), wayTo(place), expectedStars(place));
    if (!others.length) return h("p", {}, "Nothing like it is open then. Remove it, and the plan fills the time as it can.");
    return h("ul", { class: "options" }, others.map((place) => option(tile(place.category), named(place), facts(place), () => close(place))));
  });
  if (!other) return;
  record({ kind: "click", place_id: other.place_id, list_id: answer.list_id });
  replan((request) => pinning(avoiding(request, stop.place_id), other.place_id), () => fateOf(other, [" replaces ", named(stop), "."]));
}

/** Even a pinned place is left out if it cannot be fitted in. */
function fateOf(place, ifPlanned) {
  const skipped = trip.plan.skipped.find(({ place_id }) => place_id === place.place_id);
  return [named(place), skipped ? ` does not fit: ${skipped.reason}.` : ifPlanned];
}

function difference(before) {
  const known = new Set(stopsOf(before).map(({ place_id }) => place_id));
  const added = stopsOf(trip.plan).filter(({ place_id }) => !known.has(place_id)).length;
  return added ? `Planned again, with ${counted(added, "new stop")}.` : "Planned again, with no new stops. For others, swap or remove one.";
}
