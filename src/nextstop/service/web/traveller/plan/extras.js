// Around the timetable: what could not be done, what was left out and why, and ways to take the plan along.
import { h } from "../../shared/dom.js";
import { language, t, tn } from "../../shared/language.js";
import { on } from "../data/changes.js";
import { offline } from "../data/offline.js";
import { api, guide } from "../data/session.js";
import { deleteTrip, isInTheGuide, trip } from "../data/trip.js";
import { button } from "../parts/controls.js";
import { confirmLoss } from "../parts/dialog.js";
import { saveFile } from "../parts/files.js";
import { named, namedById } from "../parts/place.js";
import { hint } from "../parts/states.js";
import { toastProblem } from "../parts/toast.js";
import { capitalised } from "../words.js";
import { change, outcome } from "./edits.js";
import { isOver } from "./progress.js";
import { askShare } from "./sharing.js";

const NOTES_AT_THE_TOP = ["in_the_past", "last_day_is_over", "start_far_away", "no_sight_within_reach", "no_sights"];
const MOST_AT_THE_TOP = 3;

const offlineNote = h("p", { class: "muted" });
on("offline", () => (offlineNote.textContent = offline.isReady ? t("Saved on this device, with its map. It opens without a signal.") : ""));

const isOpen = () => !isOver(trip.plan.days.at(-1));
const fitIn = (id, label = t("Fit it in")) => isOpen() && isInTheGuide(id) && button(label, () => change("add", { place: id }), { "data-key": `fit ${id}` });

/** What the last change could not do, and what was asked for and is not in the plan. */
export function atTheTop() {
  const { problems = [], changes = [] } = outcome?.revision === trip.revision ? outcome : {};
  const missing = trip.plan.skipped.filter(({ asked }) => asked);
  const told = problems.filter(({ params }) => missing.every(({ place_id }) => place_id !== params.place_id));
  const isForLackOfTime = ({ why }) => ["missed", "too_late", "day_too_short", "no_room", "no_time_for_must_see"].includes(why.code);
  const lines = (sentences) => sentences.map(({ text }) => h("span", { class: "line-of" }, text));
  return [
    trip.stale && hint("alert", t("No signal. This is your plan as it was last saved. You can tick stops off; other changes need a signal.")),
    h("div", { class: "problems", role: "group", "aria-label": t("What could not be done") },
      missing.slice(0, MOST_AT_THE_TOP).map((place) =>
        hint("alert", t("{place} is not in the plan: {reason}.", { place: named(place), reason: place.reason }), isForLackOfTime(place) && fitIn(place.place_id))),
      missing.length > MOST_AT_THE_TOP && hint("alert", tn("{count} more place that you asked for is under “Left out”.", "{count} more places that you asked for are under “Left out”.", missing.length - MOST_AT_THE_TOP)),
      told.length > 0 && hint("alert", lines(told)),
      trip.plan.why.filter(({ code }) => NOTES_AT_THE_TOP.includes(code)).map(({ text }) => hint("alert", text))),
    changes.length > 1 && h("details", { class: "changes" }, h("summary", {}, tn("{count} change", "{count} changes", changes.length)), h("p", {}, lines(changes))),
  ];
}

export function leftOut() {
  const entry = (name, reason, action) => h("li", {}, h("div", { class: "lines" }, h("b", {}, name), h("small", {}, reason)), action);
  const skipped = trip.plan.skipped.map((place) => entry(named(place), capitalised(place.reason), fitIn(place.place_id)));
  const removed = (trip.request.avoid ?? []).filter(isInTheGuide).map((id) => entry(namedById(id), t("You removed it"), fitIn(id, t("Put back"))));
  return skipped.length + removed.length > 0 && h("section", { class: "left-out" },
    h("h3", {}, t("Left out")), h("ul", { class: "entries compact", "aria-label": t("Left out") }, removed, skipped));
}

/** `path` is where the plan's files are. Only its owner can share it. */
export function takeAlong(path, onPrint, own) {
  return h("section", { class: "take-along" },
    h("h3", {}, t("Take it with you")),
    h("div", { class: "actions" },
      own && button(trip.link ? t("Shared") : t("Share"), askShare, { icon: "out", "aria-haspopup": "dialog", "data-key": "share" }),
      button(t("Calendar"), () => download(path, "ics"), { icon: "calendar", "data-key": "ics" }),
      button("GPX", () => download(path, "gpx"), { icon: "download", "data-key": "gpx" }),
      button(t("Print"), onPrint, { icon: "print", "data-key": "print" })),
    own && offlineNote);
}

export function notes(plan, own) {
  const texts = plan.why.filter(({ code }) => !NOTES_AT_THE_TOP.includes(code)).map(({ text }) => text);
  return h("div", { class: "plan-notes" },
    [...texts, t("Times are local ({zone}).", { zone: plan.timezone })].map((note) => h("p", {}, note)),
    own && button(t("Delete this plan"), discard, { icon: "trash", look: "quiet danger", "aria-haspopup": "dialog" }));
}

async function download(path, format) {
  try {
    saveFile(`${guide.name}-plan.${format}`, await api.file(path, { format, lang: language }));
  } catch (error) {
    toastProblem(error, () => download(path, format));
  }
}

async function discard() {
  if (await confirmLoss(t("Delete this plan?"), t("Its stops, its earlier versions and its link go. Your history stays."), t("Delete"))) {
    await deleteTrip().catch((error) => toastProblem(error, discard));
  }
}
