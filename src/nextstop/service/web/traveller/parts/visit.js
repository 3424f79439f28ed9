// Marking a place as visited, with stars and a line if the traveller likes.
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { today } from "../clock.js";
import { emit } from "../data/changes.js";
import { record } from "../data/outbox.js";
import { here, moveTo, moveToPlace } from "../data/position.js";
import { api } from "../data/session.js";
import { field } from "./controls.js";
import { ask, confirmLoss } from "./dialog.js";
import { icon } from "./icons.js";
import { named } from "./place.js";
import { toast } from "./toast.js";

const VERDICTS = [t("Not for me"), t("So-so"), t("Good"), t("Very good"), t("Loved it")];
const LONGEST_LINE = 2000;

/** With `justNow`, the traveller goes on from there. */
export async function markVisited(place, { list_id, justNow = true } = {}) {
  const opinion = await askOpinion(place, t("Mark as visited"), { withDate: !justNow });
  if (!opinion) return;
  record({ kind: "visit", place_id: place.place_id, list_id, ...opinion });
  emit("ruled-out", place.place_id);
  const before = here;
  if (justNow && !here?.device) moveToPlace(place);
  const undo = () => {
    retract(place);
    if (here !== before && here.place === place.place_id) moveTo(before);
  };
  toast(t("{place} is in your history.", { place: named(place) }), [t("Undo"), undo]);
}

const retract = ({ place_id }) => record({ kind: "retract", place_id });

export async function removeVisit(visit) {
  const consequence = t("{place} leaves your history, with your stars and your line, and may be suggested again.", { place: named(visit) });
  if (await confirmLoss(t("Remove this visit?"), consequence, t("Remove"))) retract(visit);
}

export async function amendVisit(visit) {
  const opinion = await askOpinion(visit, t("Save"));
  if (!opinion) return;
  if (await isGone(visit)) return toast(t("{place} is no longer in your history.", { place: named(visit) }));
  const text = opinion.text ?? (visit.text ? "" : undefined); // an empty line removes the old one
  if (opinion.rating || text !== undefined) record({ kind: "click", place_id: visit.place_id, rating: opinion.rating, text });
}

/** Another tab may have removed it, and an opinion would then make it a visit again. */
const isGone = ({ place_id }) => api.get("me").then(({ visits }) => visits.every((visit) => visit.place_id !== place_id), () => false);

function askOpinion(place, verb, { withDate = false } = {}) {
  return ask(t("How was {place}?", { place: named(place) }), (close) => {
    const verdict = h("p", { class: "muted", "aria-hidden": true }, VERDICTS[place.rating - 1] ?? t("Stars sharpen your suggestions"));
    const star = (words, position) =>
      h("label", {},
        h("input", {
          type: "radio", name: "rating", value: position + 1, checked: place.rating === position + 1,
          "aria-label": t("{stars} of 5: {verdict}", { stars: position + 1, verdict: words }), onchange: () => fill(verdict, words),
        }),
        icon("star"));
    const line = h("textarea", { class: "input", dir: "auto", rows: 3, maxlength: LONGEST_LINE }, place.text);
    const day = h("input", { class: "input", type: "date", required: true, value: today(), min: "1900-01-01", max: today() });

    function save(event) {
      event.preventDefault();
      const rating = Number(new FormData(event.target).get("rating")) || undefined;
      close({ rating, text: line.value.trim() || undefined, ...(withDate && day.value !== today() && { time: day.value }) });
    }

    return h("form", { class: "stack", onsubmit: save },
      h("fieldset", { class: "rating", "aria-label": t("Your rating") }, h("div", {}, VERDICTS.map(star)), verdict),
      withDate && field(t("When"), day),
      field(t("A line about it, if you like"), line),
      h("button", { class: "button primary" }, icon("check"), verb));
  });
}
