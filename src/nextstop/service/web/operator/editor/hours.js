// Opening hours, checked as they are typed and shown as a week.

import { fill, h } from "../../shared/dom.js";
import { moment } from "../format.js";
import { whileTyping } from "./pieces.js";

const minutes = (clock) => 60 * clock.slice(0, 2) + Number(clock.slice(3));

export function hoursField(editor, form, place) {
  const [field, week] = [form.field("opening_hours", { wide: true }), h("div", { id: "week", class: "editor-week", "aria-live": "polite" })];
  const control = form.controls.opening_hours;
  // An event's week begins when it does.
  const firstDay = () => (Date.parse(form.controls.opening_date?.value) > Date.now() ? form.controls.opening_date.value : null);
  const ask = () => (control.value.trim() ? editor.api.get("editor/hours", { text: control.value, first_day: firstDay(), place: place?.place_id }) : Promise.resolve(null));
  const check = whileTyping(ask, (checked, error) => {
    const problem = checked?.problem ?? error?.message;
    control.ariaInvalid = checked?.problem ? "true" : null;
    if (problem) fill(week, h("p", { class: "notice" }, problem));
    else if (!checked) fill(week, h("p", { class: "note" }, "Not known, so travellers are told so, and plans assume the usual hours of its kind."));
    else fill(week, h("ul", { "aria-label": "The week" }, checked.week.map(dayRow)), checked.opening_hours !== control.value.trim() && h("p", { class: "note" }, `Read as ${checked.opening_hours}`));
  });
  control.setAttribute("aria-describedby", "week");
  control.addEventListener("input", check);
  check();
  return [field, week];
}

function dayRow({ date, spans }) {
  const bar = ({ from, to, certain }) => {
    const element = h("i", { class: certain ? null : "doubtful" });
    Object.assign(element.style, { left: `${minutes(from) / 14.4}%`, width: `${(minutes(to) - minutes(from)) / 14.4}%` });
    return element;
  };
  const times = spans.map(({ from, to, certain }) => h("span", {}, `${from}–${to}${certain ? "" : "?"}`));
  return h("li", {}, h("b", {}, moment(date, { weekday: "short", day: "numeric", timeZone: "UTC" })), h("span", { class: "editor-day", "aria-hidden": true }, spans.map(bar)), h("span", { class: spans.length ? "editor-times" : "editor-times muted" }, spans.length ? times : "Closed"));
}
