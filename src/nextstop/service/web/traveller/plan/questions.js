// The dialogs of the changes that need to know more than which stop.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { clockTime, minutesBetween, shortDate, today } from "../clock.js";
import { pointOf } from "../data/places.js";
import { here, locate } from "../data/position.js";
import { isInTheGuide, trip } from "../data/trip.js";
import { button, field, option, plainTile } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { findPlace } from "../parts/place-search.js";
import { named } from "../parts/place.js";
import { toast } from "../parts/toast.js";
import { nameOf } from "../words.js";
import { change, changeStop } from "./edits.js";
import { hasBegun } from "./progress.js";

const LONGEST_STAY = 720;

const input = (name, type, value, more) => h("input", { class: "input", name, type, value, ...more });
const select = (name, choices, chosen) =>
  h("select", { class: "input", name }, choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

/** A form whose button closes the dialog with its `FormData`. */
function form(close, verb, ...fields) {
  const submit = (event) => {
    event.preventDefault();
    close(new FormData(event.target));
  };
  return h("form", { class: "stack", onsubmit: submit }, fields, h("button", { class: "button primary" }, verb));
}

export async function askSwap(stop) {
  const how = await ask(t("Instead of {place}", { place: named(stop) }), (close) =>
    h("ul", { class: "options" },
      option(plainTile("spark"), t("The best that fits"), t("Open then, and on your way"), () => close("best")),
      option(plainTile("search"), t("A place of my choice"), null, () => close("own"))));
  const other = how === "own" && (await findPlace(t("Instead of {place}", { place: named(stop) })));
  if (how === "best" || other) changeStop("swap", stop, other ? { place: other.place_id } : {});
}

export async function askMove(stop, day) {
  const ahead = day.stops.filter((each) => !hasBegun(each));
  const at = ahead.findIndex(({ place_id }) => place_id === stop.place_id);
  const [before, after] = [ahead[at - 1], ahead[at + 1]];
  const days = trip.plan.days.filter(({ date }) => date >= today() || date === day.date).map(({ date }) => [date, shortDate(date)]);
  const answer = await ask(t("Move {place}", { place: named(stop) }), (close) => [
    h("ul", { class: "options" },
      before && option(plainTile("swap"), t("Earlier"), t("Before {place}", { place: named(before) }), () => close([stop, before])),
      after && option(plainTile("swap"), t("Later"), t("After {place}", { place: named(after) }), () => close([after, stop]))),
    form(close, t("Move"),
      h("div", { class: "row even" },
        days.length > 1 && field(t("Day"), select("day", days, day.date)),
        field(t("Time"), input("at", "time", "", { required: days.length === 1 }))),
      h("p", { class: "caption" }, t("With a time, the stop is pinned to it. Without one, it goes where it fits best."))),
  ]);
  if (Array.isArray(answer)) change("reorder", { order: answer.map(({ place_id }) => place_id) });
  else if (answer) changeStop("move", stop, { day: answer.get("day") ?? day.date, at: answer.get("at") || null });
}

export async function askStay(stop) {
  const minutes = input("minutes", "number", minutesBetween(stop.arrive, stop.leave), { min: 1, max: LONGEST_STAY, required: true });
  const by = (step) => () => (minutes.value = Math.min(LONGEST_STAY, Math.max(5, Number(minutes.value) + step)));
  const answer = await ask(t("How long at {place}?", { place: named(stop) }), (close) =>
    form(close, t("Save"),
      field(t("Minutes"), minutes),
      h("div", { class: "row even" }, button(t("15 min less"), by(-15), { icon: "minus" }), button(t("15 min more"), by(15), { icon: "plus" }))));
  if (answer) changeStop("stay", stop, { minutes: Number(answer.get("minutes")) });
}

export async function askAdd(day) {
  const place = await findPlace(t("Add a stop"));
  if (place) change("add", { place: place.place_id, day: day.date });
}

export async function askHours(day) {
  const { per_day: own = {}, from = "09:00", until = "18:00" } = trip.request;
  const asked = { from, until, ...(own[day.date] ?? own[trip.plan.days.indexOf(day) + 1]) };
  const answer = await ask(t("Hours on {day}", { day: shortDate(day.date) }), (close) =>
    form(close, t("Save"),
      h("div", { class: "row even" },
        field(t("Set out"), input("from", "time", asked.from, { required: true })),
        field(t("Back by"), input("until", "time", asked.until, { required: true })))));
  if (answer) change("hours", { day: day.date, ...Object.fromEntries(answer) });
}

/** Nothing is taken for done because its time has passed. */
export async function askGoOn(day) {
  const box = (stop) =>
    h("label", { class: "check" },
      h("input", { type: "checkbox", name: "done", value: stop.place_id, checked: stop.done, disabled: stop.done }),
      h("time", {}, clockTime(stop.arrive)), named(stop));
  const spots = [day.start, ...day.stops];
  const places = [
    ["last", t("At the last stop that I did")],
    ["device", t("Use my position")],
    ...spots.map((spot, at) => [String(at), at || spot.name ? nameOf(spot) : t("Where the day starts")]),
    ["search", t("Somewhere else…")],
  ];
  const answer = await ask(t("Go on from here"), (close) =>
    form(close, t("Plan the rest of today"),
      day.stops.length > 0 && h("fieldset", { class: "checks" }, h("legend", {}, t("What have you done?")), day.stops.map(box)),
      field(t("Where are you?"), select("where", places, here?.device ? "device" : "last"))));
  if (!answer) return;
  const where = await positionFor(answer.get("where"), spots);
  if (where !== undefined) change("go_on", { done: answer.getAll("done"), here: where });
}

/** Null for the last stop done, and undefined if the traveller gave up. */
async function positionFor(choice, spots) {
  if (choice === "last") return null;
  if (choice === "device") {
    const obstacle = await locate();
    if (!obstacle) return here.point;
    toast(obstacle);
  }
  const spot = spots[choice] ?? (await findPlace(t("Where are you?")));
  return spot && (spot.place_id && isInTheGuide(spot.place_id) ? spot.place_id : pointOf(spot));
}
