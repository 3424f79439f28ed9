// The time that suggestions are for: "now", a local time, or null for any.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { clockTime, dayName, hourOf, now, today, tomorrow } from "../clock.js";
import { guide } from "../data/session.js";
import { field, option, plainTile } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";

export function whenInWords(at) {
  if (at === null) return t("Any time");
  return at === "now" ? t("Now") : `${dayName(at)}, ${clockTime(at)}`;
}

export const isNight = () => hourOf(now()) >= 22 || hourOf(now()) < 7;
export const nextMorning = () => `${hourOf(now()) < 10 ? today() : tomorrow()}T10:00`;
const nextEvening = () => `${hourOf(now()) < 19 ? today() : tomorrow()}T19:00`;

export function askWhen(at) {
  return ask(t("When are you going?"), (close) => {
    const choice = (drawing, value, detail) => option(plainTile(drawing), whenInWords(value), detail, () => close(value));
    const exact = h("input", {
      class: "input", type: "datetime-local", required: true, max: "2099-12-31T23:59", value: at && at !== "now" ? at : now(),
    });
    const submit = (event) => {
      event.preventDefault();
      close(exact.value);
    };
    const soon = [[nextMorning(), "cup", t("In the morning")], [nextEvening(), "moon", t("In the evening")]].sort();
    return [
      h("ul", { class: "options" },
        choice("clock", "now", t("It is {time} in {guide}", { time: clockTime(now()), guide: guide.title })),
        soon.map(([value, drawing, detail]) => choice(drawing, value, detail)),
        choice("spark", null, t("Open or not"))),
      h("form", { class: "exact-time", onsubmit: submit }, field(t("Another local time"), exact), h("button", { class: "button primary" }, t("Show"))),
    ];
  });
}
