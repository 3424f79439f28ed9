// What kind of trip to plan.
import { h, isolated } from "../../shared/dom.js";
import { hourOf, now, today, tomorrow } from "../clock.js";
import { on } from "../data/changes.js";
import { here } from "../data/position.js";
import { guide } from "../data/session.js";
import { keepWanted, trip, wanted } from "../data/trip.js";
import { button, field, iconButton, picker, redraw, segmented } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { findPlace } from "../parts/place-search.js";
import { namedById } from "../parts/place.js";
import { askWhere } from "../parts/where.js";
import { capitalised, MODES } from "../words.js";

const TOO_LATE_FOR_TODAY = 14; // o'clock

let unfinished; // the form as it was left, so that a look at another tab loses nothing
let onMove;
on("position", () => onMove?.());

/** `onSubmit` is given the request. */
export function planForm(onSubmit, onCancel) {
  const usual = { first_day: hourOf(now()) < TOO_LATE_FOR_TODAY ? today() : tomorrow(), days: 1, from: "09:00", until: "18:00", mode: "walk", pace: "full" };
  const asked = { ...usual, ...trip.request, ...(unfinished && fieldsOf(unfinished)) };
  const input = (name, type, more) => h("input", { class: "input", name, type, value: asked[name], required: true, ...more });
  const [start, mustSees] = [startField(), mustSeeField()];

  function submit(event) {
    event.preventDefault();
    const fields = fieldsOf(event.target);
    const must = mustSees.value();
    const avoid = (asked.avoid ?? []).filter((id) => !must.includes(id));
    const begun = fields.first_day === today() ? now() : undefined; // so that no stop is in the past
    onSubmit({ ...fields, days: Number(fields.days), start: start.value(), must, avoid, now: begun });
  }

  function cancel() {
    unfinished = null;
    onCancel();
  }

  return (unfinished = h("form", { class: "stack plan-form", onsubmit: submit },
    !trip.plan && h("p", { class: "muted lead" }, "Sights and meals to your taste, within opening hours."),
    start.element,
    h("div", { class: "row even" },
      field("First day", input("first_day", "date", { max: "2099-12-31" })),
      stepper(input("days", "number", { min: 1, max: guide.limits.days, "aria-label": "Days" }))),
    h("div", { class: "row even" }, field("Set out", input("from", "time")), field("Back by", input("until", "time"))),
    segmented("Getting around", "mode", Object.entries(MODES).map(([mode, { label }]) => [mode, label, mode]), asked.mode),
    segmented("Pace", "pace", [["relaxed", "Relaxed"], ["full", "Full days"]], asked.pace),
    mustSees.element,
    h("div", { class: "row even submit" },
      onCancel && button("Cancel", cancel),
      h("button", { class: "button primary" }, icon("spark"), trip.plan ? "Plan again" : "Make my plan"))));
}

const fieldsOf = (form) => Object.fromEntries(new FormData(form));
const group = (legend, content) => h("fieldset", {}, h("legend", {}, legend), content);

/** A plan keeps its start until the traveller moves while the form is open. */
function startField() {
  const holder = h("div");
  let start = trip.plan ? { value: trip.request.start, label: trip.plan.days.at(-1).end.name ?? "the same spot" } : null;
  const draw = () => redraw(holder, picker("home", isolated(capitalised((start ?? here).label)), askWhere, "start"));
  onMove = () => {
    start = null;
    draw();
  };
  draw();
  return { element: group("Start and end each day at", holder), value: () => start?.value ?? here.place ?? here.point };
}

function stepper(input) {
  return group("Days", h("div", { class: "stepper" },
    iconButton("minus", "Fewer days", () => input.stepDown()), input, iconButton("plus", "More days", () => input.stepUp())));
}

function mustSeeField() {
  const holder = h("div", { class: "chips wrapping" });
  let ids;

  function keep(chosen) {
    ids = chosen;
    keepWanted(ids);
    const chip = (id) =>
      h("button", { type: "button", class: "chip wanted", "data-key": "must", onclick: () => keep(ids.filter((other) => other !== id)) },
        h("span", { class: "visually-hidden" }, "Remove "), namedById(id), icon("close"));
    redraw(holder, ids.map(chip), h("button", { type: "button", class: "chip", "data-key": "add", onclick: add }, icon("plus"), "Add a place"));
  }

  async function add() {
    const place = await findPlace("What must you see?");
    if (place) keep([...new Set([...ids, place.place_id])]);
  }

  keep(wanted());
  return { element: group("Must-sees", holder), value: () => ids };
}
