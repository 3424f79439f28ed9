// What kind of trip to plan.
import { h, isolated } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { hourOf, now, today, tomorrow } from "../clock.js";
import { on } from "../data/changes.js";
import { here } from "../data/position.js";
import { guide } from "../data/session.js";
import { preferences } from "../next/preferences.js";
import { button, field, iconButton, picker, redraw, segmented } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { findPlace } from "../parts/place-search.js";
import { namedById } from "../parts/place.js";
import { askWhere } from "../parts/where.js";
import { capitalised, MODES, NEEDS } from "../words.js";
import { draft, keepDraft } from "./draft.js";

const TOO_LATE_FOR_TODAY = 14; // o'clock
const END_OF_NIGHT = "06:00";

let onMove;
on("position", () => onMove?.());

/** `current` is the saved plan that is being changed, if any. `onSubmit` is given the options. */
export function planForm(current, onSubmit, onCancel) {
  const usual = { first_day: hourOf(now()) < TOO_LATE_FOR_TODAY ? today() : tomorrow(), days: 1, from: "09:00", until: "18:00", mode: "walk", pace: "full", like: "", must: [] };
  const asked = { ...usual, ...current?.request, ...draft() };
  const input = (name, type, more) => h("input", { class: "input", name, type, value: asked[name], required: true, ...more });
  const [start, mustSees] = [startField(current), mustSeeField(asked)];
  const firstDay = input("first_day", "date", { max: "2099-12-31" });
  const [from, until] = [input("from", "time"), input("until", "time")];
  const { needs = [] } = preferences();

  function check() {
    const isPast = firstDay.value < today() && firstDay.value !== current?.request.first_day;
    firstDay.setCustomValidity(isPast ? t("That day has passed. Choose today or a later one.") : "");
    const isBackwards = until.value <= from.value && (until.value > END_OF_NIGHT || until.value === from.value);
    until.setCustomValidity(isBackwards ? t("The day must end after it starts, and by 06:00 at the latest.") : "");
  }

  function note(event) {
    check();
    const { ordered, ...fields } = Object.fromEntries(new FormData(event.currentTarget));
    keepDraft({ ...fields, ordered: Boolean(ordered) });
  }

  function submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    onSubmit({ ...fields, days: Number(fields.days), like: fields.like.trim(), ordered: Boolean(fields.ordered), must: mustSees.value(), needs, ...start.value() });
  }

  check();
  const modes = Object.entries(MODES).filter(([mode]) => mode !== "transit" || guide.has_transit);
  return h("form", { class: "stack plan-form", onsubmit: submit, oninput: note },
    !current && h("p", { class: "muted lead" }, t("Sights and meals to your taste, within opening hours.")),
    current && h("p", { class: "muted" }, t("What lies ahead is planned afresh. The past and pinned stops stay.")),
    start.element,
    h("div", { class: "row even" },
      field(t("First day"), firstDay),
      stepper(input("days", "number", { min: 1, max: guide.limits.days, "aria-label": t("Days") }))),
    h("div", { class: "row even" }, field(t("Set out"), from), field(t("Back by"), until)),
    segmented(t("Getting around"), "mode", modes.map(([mode, { label }]) => [mode, label, mode]), asked.mode),
    segmented(t("Pace"), "pace", [["relaxed", t("Relaxed")], ["full", t("Full days")]], asked.pace),
    field(t("In the mood for"), input("like", "text", { required: false, dir: "auto", maxlength: 200, placeholder: t("Parks and gardens, modern art…") })),
    mustSees.element,
    needs.length > 0 && h("p", { class: "caption" }, t("Only places known to offer: {needs}", { needs: needs.map((need) => NEEDS[need]).join(", ") })),
    h("div", { class: "row even submit" },
      onCancel && button(t("Cancel"), onCancel),
      h("button", { class: "button primary" }, icon("spark"), current ? t("Plan again") : t("Make my plan"))));
}

const group = (legend, ...content) => h("fieldset", {}, h("legend", {}, legend), content);

/** A plan keeps its start until the traveller moves while the form is open. */
function startField(current) {
  const holder = h("div");
  let kept = current && { label: current.plan.days[0].start.name ?? t("the same spot") };
  const draw = () => redraw(holder, picker("home", isolated(capitalised((kept || here).label)), askWhere, "start"));
  onMove = () => {
    if (!holder.checkVisibility()) return;
    kept = null;
    draw();
  };
  draw();
  const value = () => (kept ? { start: current.request.start } : { start: here.place ?? here.point, ...(current && { per_day: {} }) });
  return { element: group(t("Start and end each day at"), holder), value };
}

function stepper(input) {
  const by = (step) => () => {
    input.stepUp(step);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return group(t("Days"), h("div", { class: "stepper" }, iconButton("minus", t("Fewer days"), by(-1)), input, iconButton("plus", t("More days"), by(1))));
}

function mustSeeField({ must, ordered }) {
  const holder = h("div", { class: "chips wrapping" });
  const inOrder = h("label", { class: "check" }, h("input", { type: "checkbox", name: "ordered", checked: Boolean(ordered) }), t("In this order"));
  let ids;

  function show(chosen) {
    ids = chosen;
    inOrder.hidden = ids.length < 2;
    const chip = (id) =>
      h("button", { type: "button", class: "chip wanted", "data-key": "must", onclick: () => keep(ids.filter((other) => other !== id)) },
        h("span", { class: "visually-hidden" }, t("Remove"), " "), namedById(id), icon("close"));
    redraw(holder, ids.map(chip), h("button", { type: "button", class: "chip", "data-key": "add", onclick: add }, icon("plus"), t("Add a place")));
  }

  function keep(chosen) {
    keepDraft({ must: chosen });
    show(chosen);
  }

  async function add() {
    const place = await findPlace(t("What must you see?"));
    if (place) keep([...new Set([...ids, place.place_id])]);
  }

  show(must);
  return { element: group(t("Must-sees"), holder, inOrder), value: () => ids };
}
