// Where next: the question, and the list that answers it.
import { latestOnly } from "../../shared/api.js";
import { announce, h, isolated } from "../../shared/dom.js";
import { t, tn } from "../../shared/language.js";
import { clockTime, now } from "../clock.js";
import { on } from "../data/changes.js";
import { recall, remember } from "../data/memory.js";
import { record, send, unsent } from "../data/outbox.js";
import { pointOf, suggest } from "../data/places.js";
import { here } from "../data/position.js";
import { guide } from "../data/session.js";
import { addVisit } from "../history/view.js";
import { button, keyed, picker, redraw, reveal } from "../parts/controls.js";
import { named, unfolding } from "../parts/place.js";
import { adviceOn, emptyState, hint, loading, problem } from "../parts/states.js";
import { toast } from "../parts/toast.js";
import { markVisited } from "../parts/visit.js";
import { askWhere } from "../parts/where.js";
import { addToPlan } from "../plan/edits.js";
import { highlight, pinOf, stage } from "../stage.js";
import { capitalised, nameOf } from "../words.js";
import { detailsOf, summaryOf } from "./card.js";
import { invitation, preferences, preferencesButton } from "./preferences.js";
import { askWhen, isNight, nextMorning, whenInWords } from "./when.js";
import { wishControls } from "./wish.js";

const LENGTH = 8;
const REMEMBERED_MS = 3 * 3_600_000; // a question outlasts a reload, but not the day
const STALE_MS = 5 * 60_000;

const latest = latestOnly();
const pickers = h("div", { class: "pickers" });
const results = h("div", { class: "results" });
const heading = h("h2", { tabindex: -1 }, t("Where next?"));
let element, wish;
let at = "now";
let passedOver = []; // by t("None of these"), until the question changes
let list = null; // { list_id, suggestions, asked, like, fetched, clicked }
let outdated = true;
let opened = null;

export function nextView() {
  const last = Date.now() - recall("question")?.asked < REMEMBERED_MS ? recall("question") : null;
  if (last && (last.at === null || last.at > now())) at = last.at;
  wish = wishControls(askAnew, last);
  const welcome = guide.brand.welcome && h("p", { class: "greeting", dir: "auto" }, guide.brand.welcome);
  element = h("section", { class: "view explore" }, h("div", { class: "question" }, heading, pickers, wish.element), welcome, results);
  redraw(results, loading(t("Looking for places…")));
  on("position", askAnew);
  on("preferences", askAnew);
  on("history", refresh);
  on("ruled-out", drop);
  addEventListener("online", () => outdated && refresh());
  document.addEventListener("visibilitychange", () => document.hidden || element.hidden || show());
  return { element, show };
}

function show() {
  if (outdated || Date.now() - list.fetched > STALE_MS) refresh();
  stageList();
}

function askAnew() {
  remember("question", { at, ...wish.chosen(), asked: Date.now() });
  passedOver = [];
  opened = null;
  refresh();
}

async function refresh() {
  outdated = true;
  drawPickers();
  if (element.hidden) return latest(null); // a list that nobody sees must not be logged as shown
  results.ariaBusy = "true";
  await latest(send());
  const ruledOut = unsent().filter(({ kind }) => kind !== "click").map(({ place_id }) => place_id);
  const exclude = [...passedOver, ...ruledOut, here?.place].filter(Boolean);
  const question = { near: here?.point, at, ...wish.value(), ...preferences(), exclude, k: LENGTH };
  const asked = { ...question, near: null, exclude: null };
  try {
    const answer = await latest(suggest(question));
    list = { ...answer, question: JSON.stringify(asked), asked: at === "now" ? now() : at, like: question.like, fetched: Date.now(), clicked: new Set() };
    outdated = false;
    draw();
    const [first] = list.suggestions;
    announce(first ? tn("{count} place, starting with {place}.", "{count} places, starting with {place}.", list.suggestions.length, { place: nameOf(first) }) : t("No places to suggest."));
  } catch (error) {
    if (error.status === 0 && list?.question === JSON.stringify(asked)) {
      list.error = error; // with no signal, the last answer is better than none
      draw();
    } else {
      list = null;
      redraw(results, problem(error, refresh));
      stageList();
    }
    if (error.retryAfter) latest(new Promise((waited) => setTimeout(waited, 1000 * error.retryAfter))).then(refresh);
  }
  results.ariaBusy = null;
}

function setTime(time) {
  if (time === undefined) return;
  at = time;
  askAnew();
}

function drawPickers() {
  redraw(pickers,
    here ? picker("place", t("From {place}", { place: isolated(here.label) }), askWhere, "where") : picker("check", t("Add a visit"), addVisit, "where"),
    picker("clock", whenInWords(at), async () => setTime(await askWhen(at)), "when"),
    preferencesButton());
}

function draw() {
  const { suggestions } = list;
  const others = button(t("None of these"), passOver, { icon: "again", look: "wide", "data-key": "others" });
  const cards = h("ol", { class: "cards", "aria-label": t("Suggestions") }, suggestions.map(card));
  const legend = suggestions.some(({ stars }) => stars !== null) && h("p", { class: "legend" }, t("Stars are what we expect you to give."));
  redraw(results, suggestions.length ? [hints(), invitation(), cards, others, legend] : nothing());
  stageList();
}

function stageList() {
  if (element.hidden) return;
  const places = list?.suggestions ?? [];
  const target = places.find(({ place_id }) => place_id === opened);
  const way = target && pointOf(target) && [here.point, pointOf(target)];
  stage({
    pins: places.map((place, position) => pinOf(place, position + 1)),
    routes: way ? [{ points: way }] : [],
    also: [here?.point],
    closeUp: way,
    chosen: opened,
    onPin: (id) => open(id, { focus: true }),
  });
}

function card(place, position) {
  const id = place.place_id;
  const { list_id } = list;
  const details = () => [
    h("div", { class: "actions" },
      button(t("Been here"), () => markVisited(place, { list_id }), { icon: "check", look: "primary", "data-key": `visit ${id}` }),
      pointOf(place) && button(t("Add to plan"), () => addToPlan(place), { icon: "plus", "data-key": `plan ${id}` }),
      button(t("Not for me"), () => dismiss(place, list_id), { icon: "close", "data-key": `dismiss ${id}` })),
    detailsOf(place), // last, so that no button moves from under a finger when they arrive
  ];
  const isFirstOther = position > 0 && matches(list.suggestions[position - 1]) && !matches(place);
  return h("li", { class: "place", onmouseenter: () => highlight(id), onmouseleave: () => highlight(opened) },
    isFirstOther && h("p", { class: "caption others" }, t("Other ideas, which may not fit your wish")),
    unfolding(id, summaryOf(place, position + 1, list.asked), details, id === opened, (opening) => open(opening ? id : null)));
}

function open(id, { focus = false } = {}) {
  opened = id;
  if (id !== null && !list.clicked.has(id)) {
    list.clicked.add(id);
    record({ kind: "click", place_id: id, list_id: list.list_id });
  }
  draw();
  const summary = keyed(results, id);
  if (focus) summary.focus({ preventScroll: true });
  reveal(summary?.parentElement);
}

function dismiss(place, list_id) {
  record({ kind: "dismiss", place_id: place.place_id, list_id });
  drop(place.place_id);
  toast(t("{place} will not be suggested again.", { place: named(place) }), [t("Undo"), () => record({ kind: "click", place_id: place.place_id })]);
}

/** Take a place out without waiting for the server, and hand the focus to the card that takes its place. */
function drop(id) {
  const position = list?.suggestions.findIndex(({ place_id }) => place_id === id) ?? -1;
  if (position < 0) return;
  const focused = results.contains(document.activeElement);
  list.suggestions.splice(position, 1);
  opened = null;
  draw();
  if (focused) keyed(results, (list.suggestions[position] ?? list.suggestions.at(-1))?.place_id)?.focus();
  refresh();
}

function passOver() {
  passedOver = [...new Set([...passedOver, ...list.suggestions.map(({ place_id }) => place_id)])];
  opened = null;
  heading.focus();
  element.parentElement.scrollTop = 0;
  refresh();
}

const matches = ({ why }) => why.some(({ code }) => code === "matches");

function hints() {
  const matched = list.suggestions.some(matches);
  const closed = list.suggestions.flatMap(({ why }) => why).find(({ code }) => code === "match_closed");
  const morning = button(t("Show {time}", { time: clockTime(nextMorning()) }), () => setTime(nextMorning()), { "data-key": "morning" });
  return [
    list.error && h("div", { role: "alert" }, hint("alert", adviceOn(list.error), button(t("Try again"), refresh, { "data-key": "retry" }))),
    closed && hint("clock", capitalised(closed.text)),
    list.like && !matched && !closed && hint("search", t("Nothing fits “{wish}” well. Try other words or a category, or one of these.", { wish: isolated(list.like) })),
    at === "now" && isNight() && hint("moon", t("It is {time} in {guide}, and most places are closed.", { time: clockTime(now()), guide: guide.title }), morning),
  ];
}

function nothing() {
  if (passedOver.length) {
    return emptyState("check", t("That was all of them"), t("Go through them again, or ask for something else."), button(t("Start over"), askAnew, { look: "primary" }));
  }
  const filtered = Object.values(wish.value()).some(Boolean);
  return emptyState("moon", t("Nothing to suggest"),
    t("Every such place is closed at this time, or you have been there or dismissed it. Try another time or category."),
    at !== null && button(t("Show any time"), () => setTime(null), { look: "primary" }),
    preferences().needs && h("p", { class: "muted" }, t("Only places known to meet your needs are shown.")),
    filtered && button(t("Show all kinds"), wish.clear));
}
