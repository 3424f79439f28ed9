// The plan: a form until there is one, then its days. A link in the address shows a companion's plan instead.
import { announce, h } from "../../shared/dom.js";
import { language, t, tn } from "../../shared/language.js";
import { now, shortDate, today } from "../clock.js";
import { on } from "../data/changes.js";
import { keepOffline } from "../data/offline.js";
import { pointOf } from "../data/places.js";
import { here } from "../data/position.js";
import { api } from "../data/session.js";
import { adoptTrip, legsOf, loadTrip, planTrip, restoreTrip, stopsOf, trip } from "../data/trip.js";
import { button, iconButton, keyed, redraw, reveal } from "../parts/controls.js";
import { confirmLoss } from "../parts/dialog.js";
import { emptyState, hint, loading, problem } from "../parts/states.js";
import { pinOf, printWithMap, stage } from "../stage.js";
import { dropDraft, hasDraft } from "./draft.js";
import { change, working } from "./edits.js";
import { atTheTop, leftOut, notes, takeAlong } from "./extras.js";
import { planForm } from "./form.js";
import { isOver, isToday, phaseOf } from "./progress.js";
import { pathOfShared, subscription } from "./sharing.js";
import { timetable } from "./timetable.js";

const COLOURS = 7;
const START = ""; // the id of the start's pin, which no place can have
const CLOCK_MS = 15_000;
const DAY_MS = 86_400_000;

const heading = h("h2", { tabindex: -1 }, t("Your plan"));
const tools = h("div", { class: "row" });
const content = h("div", { class: "stack" });
const progress = h("p", { class: "progress", role: "status" });
const element = h("section", { class: "view plan", hidden: true }, h("div", { class: "heading" }, heading, tools), progress, content);
let link = new URLSearchParams(location.search).get("shared");
let shared = null; // the plan that the link shows
let editing = false;
let chosenDate = null;
let opened = null;
let phase;

export function planView() {
  restoreTrip();
  keepOffline();
  if (trip.plan && !location.hash && (!navigator.onLine || trip.plan.days.some(isToday))) history.replaceState(null, "", "#plan");
  const refresh = () => element.hidden || link || (isAsking() && content.querySelector("form")) || (trip.loaded && draw());
  on("trip", refresh);
  on("outcome", (hasProblems) => {
    refresh();
    if (hasProblems && !element.hidden) element.parentElement.scrollTop = 0;
  });
  on("position", () => element.hidden || stagePlan());
  on("planning", (busy) => {
    content.ariaBusy = busy ? "true" : null;
    progress.textContent = busy ? t("Planning…") : "";
  });
  const keepUp = () => trip.plan && phase !== phaseOf(trip.plan) && refresh();
  setInterval(keepUp, CLOCK_MS);
  document.addEventListener("visibilitychange", keepUp);
  return { element, show };
}

async function show() {
  if (link) return showShared();
  editing ||= hasDraft();
  if (trip.loaded) draw();
  else redraw(content, loading(t("Fetching your plan…")));
  return loadTrip().catch((error) => trip.loaded || redraw(content, problem(error, show)));
}

async function showShared() {
  heading.textContent = t("A shared plan");
  if (!shared) redraw(content, loading(t("Fetching the plan…")));
  try {
    ({ plan: shared } = await api.get(pathOfShared(link), { lang: language }));
    draw();
  } catch (error) {
    const gone = emptyState("alert", t("This plan is no longer shared"), t("Ask whoever sent the link for a new one."), button(t("Go to my own plan"), leaveShared));
    redraw(content, error.status === 404 ? gone : problem(error, show));
  }
}

function leaveShared() {
  const address = new URL(location);
  address.searchParams.delete("shared");
  history.replaceState(null, "", address);
  link = shared = chosenDate = opened = null;
  return show();
}

async function adopt() {
  await loadTrip().catch(() => {});
  if (trip.plan && !(await confirmLoss(t("Replace your plan?"), t("You have a plan already. Undo brings it back."), t("Replace")))) return;
  if (await working(() => adoptTrip(link), adopt)) leaveShared();
}

const shownPlan = () => shared ?? trip.plan;
const isAsking = () => !shared && (editing || !trip.plan);
/** A trip that is over is not changed: the form makes a new one. */
const current = () => (trip.plan && !isOver(trip.plan.days.at(-1)) ? trip : null);
const seriesOf = (day) => `series-${(shownPlan().days.indexOf(day) % COLOURS) + 1}`;

function shownDay() {
  const { days } = shownPlan();
  return days.find(({ date }) => date === chosenDate) ?? days.find(isToday) ?? days.find(({ stops }) => stops.length) ?? days[0];
}

function draw() {
  const [plan, own] = [shownPlan(), !shared];
  element.classList.toggle("asking", isAsking());
  heading.textContent = shared ? t("A shared plan") : plan ? t("Your plan") : t("Plan your days");
  redraw(tools, own && !isAsking() && [
    iconButton("again", t("Undo the last change"), () => change("undo"), { look: "undo", disabled: !trip.can_undo, "data-key": "undo" }),
    trip.can_redo && iconButton("again", t("Redo the change"), () => change("redo"), { look: "", "data-key": "redo" }),
    button(current() ? t("Plan again") : t("New trip"), () => edit(true), { icon: "edit", "data-key": "again" }),
  ]);
  phase = plan && phaseOf(plan);
  redraw(content, isAsking() ? planForm(current(), submit, plan && cancel) : [
    own ? atTheTop() : sharedHeader(),
    dayTabs(),
    plan.days.map((day) => h("section", { class: `day ${seriesOf(day)}${day === shownDay() ? " shown" : ""}` }, timetable(day, { opened, onOpen: open, own }))),
    takeAlong(own ? "me/plan" : pathOfShared(link), printPlan, own),
    own && leftOut(),
    notes(plan, own),
  ]);
  stagePlan();
}

function sharedHeader() {
  return [
    hint("route", t("Someone shared this plan with you. It shows their changes, and only they can make any.")),
    h("div", { class: "actions" }, button(t("Make it my own"), adopt, { icon: "plus", look: "primary" }), subscription(link), trip.plan && button(t("Go to my own plan"), leaveShared)),
  ];
}

function edit(wanted) {
  editing = wanted;
  draw();
  element.parentElement.scrollTop = 0;
}

function cancel() {
  dropDraft();
  edit(false);
}

async function submit(options) {
  const dates = Array.from({ length: options.days }, (_, day) => new Date(Date.parse(options.first_day) + day * DAY_MS).toISOString().slice(0, 10));
  const isSameTrip = current()?.plan.days.some(({ date }) => dates.includes(date));
  const begun = options.first_day === today() ? now() : undefined; // so that no stop is in the past
  const made = isSameTrip
    ? await change("replan", { options: { ...options, seed: (trip.request.seed ?? 0) + 1 } })
    : await working(() => planTrip({ ...options, now: begun }).then(() => true), () => submit(options));
  if (!made) return;
  chosenDate = opened = null;
  cancel();
  announce(tn("Planned {count} stop.", "Planned {count} stops.", stopsOf(trip.plan).length));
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
  return shownPlan().days.length > 1 && h("div", { class: "chips", role: "group", "aria-label": t("Days") }, shownPlan().days.map(chip));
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
  if (!shownPlan()) return stage({ also: [here.point] });
  const days = everyDay ? shownPlan().days : [shownDay()];
  const colour = (day) => `var(--${seriesOf(day)})`;
  const start = pinOf({ ...shownDay().start, place_id: START, name: t("Start") }, "", "var(--ink)");
  const position = shownDay().stops.findIndex(({ place_id }) => place_id === opened);
  return stage({
    pins: [start, ...days.flatMap((day) => day.stops.map((stop, before) => pinOf(stop, before + 1, colour(day))))],
    routes: days.map((day) => ({ legs: legsOf(day), colour: colour(day) })),
    closeUp: position >= 0 && !everyDay && [shownDay().start, ...shownDay().stops].slice(position, position + 2).map(pointOf),
    chosen: everyDay ? null : opened,
    onPin: isAsking() ? null : open,
  });
}
