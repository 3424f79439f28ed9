// Changing a plan. Each change plans again, says what came of it, and can be undone.
import { h } from "../../shared/dom.js";
import { minutesBetween, now } from "../clock.js";
import { emit } from "../data/changes.js";
import { record } from "../data/outbox.js";
import { pointOf, suggest } from "../data/places.js";
import { here } from "../data/position.js";
import { avoiding, freeing, keepingTheRest, pinning, planTrip, stopsOf, trip, want } from "../data/trip.js";
import { option } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { kindsLike, tile } from "../parts/kinds.js";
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

/** A change to one stop. `words()` say what came of it, and any other stop that had to go is named too. */
function change(revise, words) {
  return replan((request) => keepingTheRest(revise(request)), (before) => [words(), losses(before)]);
}

export const pin = (place) => change((request) => pinning(request, place.place_id), () => fateOf(place, " is pinned, and will stay in the plan."));
export const release = (place) => change((request) => freeing(request, place.place_id), () => [named(place), " is no longer pinned."]);
export const remove = (place) => change((request) => avoiding(request, place.place_id), () => [named(place), " is out of the plan."]);
export const planAgain = () => replan((request) => ({ ...request, keep: undefined, seed: (request.seed ?? 0) + 1 }), difference);

export function isUnderWay({ stops, back }) {
  return stops.length > 0 && minutesBetween(stops[0].arrive, now()) > 0 && minutesBetween(now(), back) > 0;
}

export function goOnFromHere() {
  return replan((request) => ({ ...request, keep: undefined, previous: trip.plan, now: now(), here: here.place ?? here.point }), difference);
}

export async function addToPlan(place) {
  let before;
  try {
    before = await want(place.place_id);
  } catch (error) {
    return toastProblem(error, () => addToPlan(place));
  }
  const words = trip.plan ? [fateOf(place, " is in your plan."), losses(before)] : [named(place), " will be in your plan."];
  toast(words, [trip.plan ? "View" : "Make it", () => (location.hash = "#plan")]);
}

export async function swap(stop) {
  const exclude = [...stopsOf(trip.plan).map(({ place_id }) => place_id), ...(trip.request.avoid ?? [])];
  const question = { near: pointOf(stop), at: stop.arrive, kinds: kindsLike(stop), exclude, k: ALTERNATIVES };
  const answer = await suggest(question).catch((error) => toastProblem(error, () => swap(stop)));
  if (!answer || document.querySelector("dialog")) return;
  const others = answer.suggestions.filter(pointOf);
  const other = await ask(["Instead of ", named(stop)], (close) => {
    const facts = (place) => h("span", { class: "facts" }, categoryOf(place), wayTo(place), expectedStars(place));
    if (!others.length) return h("p", {}, "Nothing like it is open then. You can remove it instead.");
    return [
      h("p", { class: "caption" }, "With the walk from there"),
      h("ul", { class: "options" }, others.map((place) => option(tile(place), named(place), facts(place), () => close(place)))),
    ];
  });
  if (!other) return;
  record({ kind: "click", place_id: other.place_id, list_id: answer.list_id });
  change((request) => pinning(avoiding(request, stop.place_id), other.place_id), () => fateOf(other, [" replaces ", named(stop), "."]));
}

/** Even a pinned place is left out if it cannot be fitted in. */
function fateOf(place, ifPlanned) {
  const skipped = trip.plan.skipped.find(({ place_id }) => place_id === place.place_id);
  return [named(place), skipped ? ` does not fit: ${skipped.reason}.` : ifPlanned];
}

function losses(before) {
  const accountedFor = new Set([...stopsOf(trip.plan).map(({ place_id }) => place_id), ...(trip.request.avoid ?? [])]);
  const [first, ...others] = stopsOf(before).filter(({ place_id }) => !accountedFor.has(place_id));
  return first && [" ", named(first), others.length > 0 && ` and ${counted(others.length, "other stop")}`, " had to go."];
}

function difference(before) {
  const known = new Set(stopsOf(before).map(({ place_id }) => place_id));
  const added = stopsOf(trip.plan).filter(({ place_id }) => !known.has(place_id)).length;
  return added ? `Planned again, with ${counted(added, "new stop")}.` : "Planned again, with no new stops. For others, swap or remove one.";
}
