// The plan: a form until there is one, then its days.
import { announce, h } from "../../shared/dom.js";
import { shortDate, today } from "../clock.js";
import { on } from "../data/changes.js";
import { pointOf } from "../data/places.js";
import { here } from "../data/position.js";
import { loadTrip, stopsOf, trip } from "../data/trip.js";
import { button, iconButton, keyed, redraw, reveal } from "../parts/controls.js";
import { loading, problem } from "../parts/states.js";
import { pinOf, printWithMap, stage } from "../stage.js";
import { counted } from "../words.js";
import { planAgain, replan } from "./edits.js";
import { leftOut, notes, takeAlong } from "./extras.js";
import { planForm } from "./form.js";
import { timetable } from "./timetable.js";

const COLOURS = 7;
const START = ""; // the id of the start's pin, which no place can have

const heading = h("h2", { tabindex: -1 }, "Your plan");
const tools = h("div", { class: "row" });
const content = h("div", { class: "stack" });
const progress = h("p", { class: "progress", role: "status" });
const element = h("section", { class: "view plan" }, h("div", { class: "heading" }, heading, tools), progress, content);
let editing = false;
let chosenDate = null;
let opened = null;

export function planView() {
  on("trip", () => element.hidden || draw());
  on("position", () => element.hidden || stagePlan());
  on("planning", (busy) => {
    content.ariaBusy = busy ? "true" : null;
    progress.textContent = busy ? "Planning…" : "";
  });
  return { element, show };
}

async function show() {
  if (trip.loaded) return draw();
  redraw(content, loading("Fetching your plan…"));
  await loadTrip().catch((error) => redraw(content, problem(error, show)));
}

const shownDay = () => trip.plan.days.find(({ date }) => date === (chosenDate ?? today())) ?? trip.plan.days[0];
const seriesOf = (day) => `series-${(trip.plan.days.indexOf(day) % COLOURS) + 1}`;

function draw() {
  const asking = editing || !trip.plan;
  element.classList.toggle("asking", asking);
  heading.textContent = trip.plan ? "Your plan" : "Plan your days";
  redraw(tools, !asking && [
    button("Plan again", planAgain, { icon: "again", "data-key": "again" }),
    iconButton("edit", "Change dates, hours or pace", () => edit(true), { look: "" }),
  ]);
  redraw(content, asking ? planForm(submit, trip.plan && (() => edit(false))) : [dayTabs(), trip.plan.days.map(daySection), takeAlong(printPlan), leftOut(), notes()]);
  stagePlan();
}

function edit(wanted) {
  editing = wanted;
  draw();
  element.parentElement.scrollTop = 0;
}

async function submit(request) {
  if (content.ariaBusy || !(await replan(() => request))) return;
  chosenDate = opened = null;
  edit(false);
  announce(`Planned ${counted(stopsOf(trip.plan).length, "stop")} over ${counted(trip.plan.days.length, "day")}.`);
}

function dayTabs() {
  const choose = (day) => {
    chosenDate = day.date;
    draw();
    keyed(content, day.date).scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const chip = (day) =>
    h("button", { type: "button", class: `chip day-chip ${seriesOf(day)}`, "aria-pressed": day === shownDay(), "data-key": day.date, onclick: () => choose(day) },
      shortDate(day.date));
  return trip.plan.days.length > 1 && h("div", { class: "chips", role: "group", "aria-label": "Days" }, trip.plan.days.map(chip));
}

function daySection(day) {
  return h("section", { class: `day ${seriesOf(day)}${day === shownDay() ? " shown" : ""}` }, timetable(day, opened, open));
}

function open(id) {
  opened = id;
  draw();
  const summary = keyed(content, id);
  summary?.focus({ preventScroll: true });
  reveal(summary?.parentElement);
}

async function printPlan() {
  stagePlan(true);
  await printWithMap();
  if (!element.hidden) stagePlan();
}

function stagePlan(everyDay = false) {
  if (!trip.plan) return stage({ also: [here.point] });
  const days = everyDay ? trip.plan.days : [shownDay()];
  const colour = (day) => `var(--${seriesOf(day)})`;
  const way = (day) => [day.start, ...day.stops, day.end].map(pointOf);
  const start = pinOf({ ...shownDay().start, place_id: START, name: "Start" }, "", "var(--ink)");
  const position = shownDay().stops.findIndex(({ place_id }) => place_id === opened);
  stage({
    pins: [start, ...days.flatMap((day) => day.stops.map((stop, before) => pinOf(stop, before + 1, colour(day))))],
    routes: days.map((day) => ({ points: way(day), colour: colour(day), mode: trip.request.mode })),
    closeUp: position >= 0 && !everyDay && way(shownDay()).slice(position, position + 2),
    chosen: everyDay ? null : opened,
    onPin: editing ? null : open,
  });
}
