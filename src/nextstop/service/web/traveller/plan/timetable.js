// One day of a plan, hour by hour.
import { h } from "../../shared/dom.js";
import { clockTime, longDate, minutesBetween } from "../clock.js";
import { trip, wanted } from "../data/trip.js";
import { button } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { hasDoor } from "../parts/kinds.js";
import { categoryOf, expectedStars, named, unfolding, why } from "../parts/place.js";
import { hint } from "../parts/states.js";
import { highlight } from "../stage.js";
import { capitalised, counted, duration, MODES } from "../words.js";
import { goOnFromHere, isUnderWay, pin, release, remove, swap } from "./edits.js";

const SHOWN_AS_LABELS = ["meal", "must_see"];

/** `opened` is the id of the stop whose actions are shown, and `onOpen` is told of a new one. */
export function timetable(day, opened, onOpen) {
  const mode = trip.request.mode ?? "walk";
  const travel = day.stops.reduce((sum, stop) => sum + stop.travel_minutes, day.travel_minutes_back);
  const leg = (minutes) => minutes > 0 && h("p", { class: "leg" }, icon(mode), duration(minutes), h("span", { class: "visually-hidden" }, ` ${MODES[mode].by}`));
  const stops = day.stops.map((stop, position) => [stop.arrive, h("li", {}, leg(stop.travel_minutes), stopRow(stop, position + 1, opened, onOpen))]);
  const breaks = day.breaks.map(({ meal, begin, end }) =>
    [begin, h("li", {}, plainRow(begin, "fork", `Time for ${meal}, until ${clockTime(end)}`))]);
  const inOrder = [...stops, ...breaks].sort(([one], [other]) => Date.parse(one) - Date.parse(other)).map(([, row]) => row);
  const at = (words, point) => (point.name ? [words, named(point)] : null);

  return [
    h("div", { class: "day-heading" },
      h("h3", {}, longDate(day.date)),
      h("p", { class: "muted" }, `${counted(day.stops.length, "stop")} · ${duration(travel)} ${MODES[mode].by}`)),
    isUnderWay(day) && hint("clock", "Ahead or behind? Plan the rest of today from where you are.", button("Go on", goOnFromHere, { "data-key": "go on" })),
    day.notes.map((note) => hint("alert", note)),
    day.stops.length === 0
      ? hint("alert", "Nothing fits into this day. Try longer hours, another start, or another way of getting around.")
      : h("ol", { class: "timetable", "aria-label": `Timetable for ${longDate(day.date)}` },
          h("li", {}, plainRow(day.depart, "home", at("Set out from ", day.start) ?? "Set out")),
          inOrder,
          h("li", {}, leg(day.travel_minutes_back), plainRow(day.back, "home", at("Back at ", day.end) ?? "Back at the start"))),
  ];
}

const time = (iso) => h("time", { datetime: iso }, clockTime(iso));

function plainRow(moment, drawing, words) {
  return h("div", { class: "moment" }, time(moment), h("span", { class: "dot plain" }, icon(drawing)), h("p", {}, words));
}

function stopRow(stop, number, opened, onOpen) {
  const id = stop.place_id;
  const pinned = wanted().includes(id);
  const summary = h("span", { class: "lines" },
    h("span", { class: "title" }, h("b", {}, named(stop)), expectedStars(stop)),
    h("span", { class: "facts" },
      stop.meal ? h("span", { class: "meal" }, capitalised(stop.meal)) : categoryOf(stop),
      h("span", {}, duration(minutesBetween(stop.arrive, stop.leave))),
      pinned && h("span", { class: "pinned" }, icon("pin"), "Pinned"),
      stop.done ? h("span", {}, "Done") : stop.open === null && hasDoor(stop) && h("span", {}, "Check its hours")),
    why(stop.why.filter(({ code }) => !SHOWN_AS_LABELS.includes(code)).map(({ text }) => text)));
  const actions = () => stop.done
    ? h("p", { class: "muted" }, "This stop is behind you, so it stays as it is.")
    : h("div", { class: "actions" },
        button(pinned ? "Unpin" : "Pin", () => (pinned ? release(stop) : pin(stop)), { icon: "pin", "data-key": `pin ${id}` }),
        button("Swap", () => swap(stop), { icon: "swap", "aria-haspopup": "dialog", "data-key": `swap ${id}` }),
        button("Remove", () => remove(stop), { icon: "close" }));
  return h("div", { class: "moment stop", onmouseenter: () => highlight(id), onmouseleave: () => highlight(opened) },
    time(stop.arrive),
    h("span", { class: "dot" }, number),
    h("div", { class: "place" }, unfolding(id, summary, actions, id === opened, (opening) => onOpen(opening ? id : null))));
}
