// Changing the plan. Each change says what else moved, or why it could not be made, and can be undone.
import { t, tn } from "../../shared/language.js";
import { today } from "../clock.js";
import { emit, on } from "../data/changes.js";
import { editTrip, loadTrip, tick, trip } from "../data/trip.js";
import { named } from "../parts/place.js";
import { toast, toastProblem } from "../parts/toast.js";
import { draft, keepDraft } from "./draft.js";

const FIELDS = { from: t("Set out"), until: t("Back by"), first_day: t("First day"), days: t("Days"), at: t("Time"), minutes: t("Minutes") };

/** What the last change came to, for as long as the plan stays at its revision. */
export let outcome = null;
let isBusy = false;

/** Runs one piece of work on the plan at a time. Settles with what it gave, or with undefined if it failed. */
export async function working(work, retry) {
  if (isBusy) return undefined;
  emit("planning", (isBusy = true));
  try {
    return await work();
  } catch (error) {
    // The server names a field as a program would.
    error.message = error.message.replace(/`(\w+)`/g, (_, name) => `“${FIELDS[name] ?? name}”`);
    return toastProblem(error, retry);
  } finally {
    emit("planning", (isBusy = false));
  }
}

/** Settles with whether it was made. */
export async function change(operation, fields = {}) {
  const answer = await working(() => editTrip(operation, fields), () => change(operation, fields));
  if (!answer) return false;
  const { applied, changes, problems, revision } = (outcome = answer);
  emit("outcome", problems.length > 0);
  const reverse = operation === "undo" ? [t("Redo"), "redo"] : [t("Undo"), "undo"];
  const takeBack = () => (trip.revision === revision ? change(reverse[1]) : toast(t("The plan has changed since.")));
  toast(summary(operation, answer), applied && changes.length + problems.length > 0 && [reverse[0], takeBack]);
  return applied;
}

export const changeStop = (operation, stop, fields) => change(operation, { stop: stop.place_id, ...fields });

export function setDone(stop, done) {
  tick(stop.place_id, done);
  if (done) toast(t("{place} is done, and in your history.", { place: named(stop) }), [t("Undo"), () => tick(stop.place_id, false)]);
}

export async function addToPlan(place) {
  await loadTrip().catch(() => {}); // a failure shows when the change is tried
  const isOver = trip.plan?.days.at(-1).date < today();
  if (trip.plan && !isOver) return change("add", { place: place.place_id });
  keepDraft({ must: [...new Set([...(draft().must ?? []), place.place_id])] });
  toast(t("{place} will be in your plan.", { place: named(place) }), [t("Make it"), () => (location.hash = "#plan")]);
}

// "Been here" in a list ticks the stop off too.
on("ruled-out", (id) => {
  const isDue = ({ date, stops }) => date <= today() && stops.some(({ place_id, done }) => place_id === id && !done);
  if (trip.plan?.days.some(isDue)) tick(id, true, { isRecorded: true });
});

function summary(operation, { applied, changes, problems }) {
  const all = [...problems, ...changes];
  if (!all.length) return t("Nothing had to change.");
  const heading = { undo: t("Undone."), redo: t("Redone."), replan: t("Planned again."), go_on: t("The rest of today is planned.") }[operation];
  if (applied && heading) return heading; // what had to go is at the top of the plan
  const added = changes.filter(({ code }) => code === "now_in").slice(0, 1);
  const told = [...new Set([...problems.slice(0, 1), ...(problems.length ? [] : changes.slice(0, 1)), ...added])];
  const others = all.length - told.length;
  const more = others > 0 && tn("{count} more change.", "{count} more changes.", others);
  return [...told.map(({ text }) => text), more].filter(Boolean).join(" ");
}
