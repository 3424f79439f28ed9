// One day of a plan, hour by hour.
import { fill, h } from "../../shared/dom.js";
import { t, tn } from "../../shared/language.js";
import { clockTime, longDate, minutesBetween, today } from "../clock.js";
import { placeOf } from "../data/places.js";
import { isInTheGuide } from "../data/trip.js";
import { about } from "../parts/about.js";
import { button, iconButton } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { hasDoor } from "../parts/kinds.js";
import { categoryOf, expectedStars, localName, named, unfolding, why } from "../parts/place.js";
import { hint } from "../parts/states.js";
import { highlight } from "../stage.js";
import { duration } from "../words.js";
import { changeStop, setDone } from "./edits.js";
import { legsView } from "./legs.js";
import { hasBegun, hasPassed, isOver, isToday } from "./progress.js";
import { askAdd, askGoOn, askHours, askMove, askStay, askSwap } from "./questions.js";

const SHOWN_AS_LABELS = ["meal", "booked", "shared"];
const MEALS = { lunch: t("Lunch"), dinner: t("Dinner") };
const FREE_MINUTES = 20; // a shorter wait is not worth a line

/** `opened` is the id of the stop whose details are shown, and `onOpen` is told of a new one. A companion's plan is not `own`. */
export function timetable(day, { opened, onOpen, own }) {
  const travel = [...day.stops, ...day.booked_journeys].reduce((sum, each) => sum + each.travel_minutes, day.travel_minutes_back);
  const next = own && isToday(day) && day.stops.find((stop) => !stop.done && !hasPassed(stop.leave));
  const entries = [
    ...day.stops.map((stop, before) => ({ ...stop, begin: stop.arrive, end: stop.leave, row: stopRow(stop, before + 1, day, { opened, onOpen, own, next }) })),
    ...day.breaks.map((pause) => ({ ...pause, row: breakRow(pause) })),
    ...day.booked_journeys.map((journey) => ({ ...journey, begin: journey.depart, end: journey.arrive, row: journeyRow(journey) })),
    ...(day.resumed ? [{ begin: day.resumed.at, end: day.resumed.at, row: resumedRow(day.resumed), isResumed: true }] : []),
  ].sort((one, other) => Date.parse(one.begin) - Date.parse(other.begin) || Date.parse(one.end) - Date.parse(other.end));
  const isLate = day.stops.some((stop) => !stop.done && hasPassed(stop.leave));
  const canGoOn = day.stops.some(({ done }) => !done) || day.legs_back.some(({ trip_id }) => trip_id); // the ride home can be missed too
  const back = day.end.name ? t("Back at {place}", { place: named(day.end) }) : t("Back");

  return [
    h("div", { class: "day-heading" },
      h("h3", {}, longDate(day.date)),
      h("p", { class: "muted" }, tn("{count} stop", "{count} stops", day.stops.length), travel > 0 && [" · ", t("{time} on the way", { time: duration(travel) })])),
    own && isToday(day) && canGoOn && h("div", { class: isLate ? "go-on late" : "go-on" },
      hint("clock", isLate ? t("Running late? Say what you have done, and the rest of today follows.") : t("Ahead or behind? Plan the rest of today from where you are."),
        button(t("Go on"), () => askGoOn(day), { "data-key": "go on", "aria-haspopup": "dialog" }))),
    day.notes.map((note) => hint("alert", note)),
    entries.length > 0 && h("ol", { class: "timetable", "aria-label": t("Timetable for {day}", { day: longDate(day.date) }) },
      !entries[0].isResumed && h("li", {}, plainRow(day.depart, "home", day.start.name ? t("Set out from {place}", { place: named(day.start) }) : t("Set out"))),
      entries.map((entry, at) => h("li", {}, between(entries[at - 1], entry), legsView(entry.legs ?? []), entry.row)),
      h("li", {}, between(entries.at(-1)), legsView(day.legs_back), plainRow(day.back, "home", back))),
    own && !isOver(day) && h("div", { class: "actions" },
      button(t("Add a stop"), () => askAdd(day), { icon: "plus", "aria-haspopup": "dialog", "data-key": `add ${day.date}` }),
      button(t("Change the hours"), () => askHours(day), { icon: "clock", "aria-haspopup": "dialog", "data-key": `hours ${day.date}` })),
  ];
}

const time = (iso) => h("time", { datetime: iso }, clockTime(iso));

function plainRow(moment, drawing, words) {
  return h("div", { class: "moment" }, time(moment), h("span", { class: "dot plain" }, icon(drawing)), h("p", {}, words));
}

/** A rest and any free time, so that the times add up. */
function between(earlier, later) {
  if (!earlier || later?.isResumed) return null;
  const rest = earlier.rest_minutes ?? 0;
  const gap = later ? (Date.parse(later.begin) - Date.parse(earlier.end)) / 60_000 : 0;
  const free = gap - rest - (later?.travel_minutes ?? 0) - (later?.early_minutes ?? 0);
  return [
    rest > 0 && h("p", { class: "leg" }, icon("cup"), t("{time} to rest", { time: duration(rest) })),
    free >= FREE_MINUTES && h("p", { class: "leg" }, icon("clock"), t("{time} free", { time: duration(Math.round(free)) })),
  ];
}

function breakRow({ meal, begin, end }) {
  const until = { time: clockTime(end) };
  return plainRow(begin, "fork", meal === "lunch" ? t("Time for lunch, until {time}", until) : t("Time for dinner, until {time}", until));
}

function journeyRow({ name, start, end, depart, arrive, early_minutes }) {
  const spot = (point) => (point.name ? named(point) : `${point.lat.toFixed(3)}, ${point.lon.toFixed(3)}`);
  const words = t("From {start} to {end}, arriving at {time}. Be there {early} before.", { start: spot(start), end: spot(end), time: clockTime(arrive), early: duration(early_minutes) });
  return plainRow(depart, "ticket", [name && [h("b", {}, named({ name })), " "], words]);
}

function resumedRow({ at, point }) {
  return plainRow(at, "locate", point.name ? t("On from {place}", { place: named(point) }) : t("On from where you were"));
}

function stopRow(stop, number, day, { opened, onOpen, own, next }) {
  const id = stop.place_id;
  const isBooked = stop.why.some(({ code }) => code === "booked");
  const minutes = minutesBetween(stop.arrive, stop.leave);
  const summary = h("span", { class: "lines" },
    h("span", { class: "title" }, h("b", {}, named(stop)), !stop.done && expectedStars(stop)),
    h("span", { class: "facts" },
      stop === next && h("span", { class: "next" }, hasBegun(stop) ? t("Now") : t("Next")),
      localName(stop),
      stop.meal ? h("span", { class: "meal" }, MEALS[stop.meal]) : categoryOf(stop),
      minutes > 0 && h("span", {}, duration(minutes)),
      stop.pinned && h("span", { class: "pinned" }, icon(isBooked ? "ticket" : "pin"), isBooked ? t("Booked") : t("Pinned")),
      stop.done ? h("span", {}, t("Done")) : stop.open === null && hasDoor(stop) && h("span", {}, t("Check its hours"))),
    !stop.done && why(stop.why.filter(({ code }) => !SHOWN_AS_LABELS.includes(code)).map(({ text }) => text)));
  const details = () => [own && h("div", { class: "actions" }, actions(stop, day, isBooked)), aboutStop(id)];
  const tickBox = own && (day.date <= today() || stop.done) &&
    iconButton("check", t("Done"), () => setDone(stop, !stop.done), { look: "tick", "aria-pressed": stop.done, "data-key": `done ${id}` });
  return h("div", { class: stop.done ? "moment stop done" : "moment stop", onmouseenter: () => highlight(id), onmouseleave: () => highlight(opened) },
    time(stop.arrive),
    h("span", { class: "dot" }, number),
    h("div", { class: "place" }, unfolding(id, summary, details, id === opened, (opening) => onOpen(opening ? id : null)), tickBox));
}

function actions(stop, day, isBooked) {
  const id = stop.place_id;
  const act = (label, operation, drawing, key = operation) => button(label, () => changeStop(operation, stop), { icon: drawing, "data-key": `${key} ${id}` });
  const asking = (label, question, drawing) => button(label, () => question(stop, day), { icon: drawing, "aria-haspopup": "dialog", "data-key": `${drawing} ${id}` });
  const stay = asking(t("Length"), askStay, "clock");
  if (hasBegun(stop)) return [!hasPassed(stop.leave) && stay, !stop.done && act(t("I missed it"), "missed", "close")];
  if (stop.done) return act(t("Remove"), "remove", "close");
  return [
    asking(t("Swap"), askSwap, "swap"),
    asking(t("Move"), askMove, "calendar"),
    stay,
    !isBooked && (stop.pinned ? act(t("Unpin"), "unpin", "pin", "pin") : act(t("Pin"), "pin", "pin")),
    act(t("Remove"), "remove", "close"),
  ];
}

/** It comes last, so that no button moves from under a finger when it arrives. */
function aboutStop(id) {
  const holder = h("div", { class: "about" });
  if (isInTheGuide(id)) placeOf(id).then((place) => fill(holder, about(place)), () => {});
  return holder;
}
