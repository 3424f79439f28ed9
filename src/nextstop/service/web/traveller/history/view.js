// Where the traveller has been, and what they have dismissed.
import { latestOnly } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { t, tn } from "../../shared/language.js";
import { dayName } from "../clock.js";
import { on } from "../data/changes.js";
import { record } from "../data/outbox.js";
import { api } from "../data/session.js";
import { button, iconButton, redraw } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { tile } from "../parts/kinds.js";
import { findPlace } from "../parts/place-search.js";
import { categoryOf, named, namedById } from "../parts/place.js";
import { emptyState, loading, problem } from "../parts/states.js";
import { amendVisit, markVisited, removeVisit } from "../parts/visit.js";
import { pinOf, stage } from "../stage.js";
import { nameOf } from "../words.js";
import { yourData } from "./your-data.js";

const latest = latestOnly();
const content = h("div", { class: "stack" });
let element;

export function historyView() {
  element = h("section", { class: "view" },
    h("div", { class: "heading" },
      h("h2", { tabindex: -1 }, t("Your history")),
      button(t("Add a visit"), addVisit, { icon: "plus", "aria-haspopup": "dialog" })),
    content,
    yourData());
  redraw(content, loading(t("Fetching your history…")));
  for (const change of ["history", "changed-elsewhere"]) on(change, () => element.hidden || show());
  return { element, show };
}

export async function addVisit() {
  const place = await findPlace(t("Where have you been?"));
  if (place) markVisited(place, { justNow: false });
}

async function show() {
  let visits = [];
  try {
    const history = await latest(api.get("me"));
    visits = history.visits.toReversed();
    redraw(content, visitList(visits), dismissedList(history.events));
  } catch (error) {
    redraw(content, problem(error, show));
  }
  if (!element.hidden) stage({ pins: visits.map((visit) => pinOf(visit, "", "var(--series-3)")) });
}

function visitList(visits) {
  if (!visits.length) {
    const explore = h("a", { class: "button primary", href: "#next" }, t("Explore"));
    return emptyState("history", t("No visits yet"), t("Mark the places you have been to, and suggestions will follow your taste."), explore);
  }
  // Only the latest visit to a place can be amended or retracted.
  const isLatest = (visit) => visits.find(({ place_id }) => place_id === visit.place_id) === visit;
  return h("section", {},
    h("h3", { class: "caption" }, tn("{count} visit", "{count} visits", visits.length)),
    h("ul", { class: "entries", "aria-label": t("Visits") }, visits.map((visit) => visitEntry(visit, isLatest(visit)))));
}

function visitEntry(visit, editable) {
  const stars = visit.rating && h("span", { class: "given", role: "img", "aria-label": t("{stars} of 5 stars", { stars: visit.rating }) },
    [1, 2, 3, 4, 5].map((star) => h("span", { class: star <= visit.rating && "lit" }, icon("star"))));
  return h("li", {},
    tile(visit),
    h("div", { class: "lines" },
      h("b", {}, named(visit)),
      h("span", { class: "facts" }, stars, categoryOf(visit), h("span", {}, dayName(visit.time))),
      visit.text && h("p", { class: "review", dir: "auto" }, visit.text)),
    editable && h("div", { class: "tools" },
      iconButton("edit", t("Rate {place}", { place: nameOf(visit) }), () => amendVisit(visit), { "data-key": visit.place_id }),
      iconButton("trash", t("Remove {place}", { place: nameOf(visit) }), () => removeVisit(visit), { "aria-haspopup": "dialog" })));
}

function dismissedList(events) {
  const lastKinds = new Map(events.filter(({ kind }) => kind !== "view").map(({ place_id, kind }) => [place_id, kind]));
  const dismissed = [...lastKinds.keys()].filter((id) => lastKinds.get(id) === "dismiss").reverse();
  const entry = (id) => h("li", {},
    h("b", { class: "lines" }, namedById(id)),
    button(t("Bring back"), () => record({ kind: "click", place_id: id }), { "data-key": `back ${id}` }));
  return dismissed.length > 0 && h("section", {},
    h("h3", { class: "caption" }, t("Not for you")),
    h("ul", { class: "entries compact", "aria-label": t("Dismissed") }, dismissed.map(entry)));
}
