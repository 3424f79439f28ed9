// Below the timetable: what was left out and why, and ways to take the plan along.
import { h } from "../../shared/dom.js";
import { placeOf } from "../data/places.js";
import { api, guide } from "../data/session.js";
import { deleteTrip, trip, wanted } from "../data/trip.js";
import { button } from "../parts/controls.js";
import { confirmLoss } from "../parts/dialog.js";
import { saveFile } from "../parts/files.js";
import { named, namedById } from "../parts/place.js";
import { toastProblem } from "../parts/toast.js";
import { capitalised } from "../words.js";
import { pin, release } from "./edits.js";

export function leftOut() {
  const entry = (name, reason, action) => h("li", {}, h("div", { class: "lines" }, h("b", {}, name), h("small", {}, reason)), action);
  const skipped = trip.plan.skipped.map((place) => {
    const action = wanted().includes(place.place_id) ? button("Unpin", () => release(place)) : button("Fit it in", () => pin(place));
    return entry(named(place), capitalised(place.reason), action);
  });
  const removed = (trip.request.avoid ?? []).map((id) => entry(namedById(id), "You removed it", button("Put back", () => placeOf(id).then(pin, toastProblem))));
  return skipped.length + removed.length > 0 && h("section", { class: "left-out" },
    h("h3", {}, "Left out"), h("ul", { class: "entries compact", "aria-label": "Left out" }, skipped, removed));
}

export function takeAlong(onPrint) {
  return h("section", { class: "take-along" },
    h("h3", {}, "Take it with you"),
    h("div", { class: "actions" },
      button("Calendar", () => download("ics"), { icon: "calendar", "data-key": "ics" }),
      button("GPX", () => download("gpx"), { icon: "download", "data-key": "gpx" }),
      button("Print", onPrint, { icon: "print", "data-key": "print" })));
}

export function notes() {
  return h("div", { class: "plan-notes" },
    [...trip.plan.notes, `Times are local (${trip.plan.timezone}).`].map((note) => h("p", {}, note)),
    button("Delete this plan", discard, { icon: "trash", look: "quiet danger", "aria-haspopup": "dialog" }));
}

async function download(format) {
  try {
    saveFile(`${guide.name}-plan.${format}`, await api.file("me/plan", { format }));
  } catch (error) {
    toastProblem(error, () => download(format));
  }
}

async function discard() {
  if (await confirmLoss("Delete this plan?", "Its stops and pins go. Your history stays.", "Delete")) {
    await deleteTrip().catch((error) => toastProblem(error, discard));
  }
}
