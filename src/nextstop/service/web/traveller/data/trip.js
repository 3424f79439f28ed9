// The traveller's saved plan, and the operations on it. This device keeps a copy, and ticks wait here for a signal.
import { ApiError } from "../../shared/api.js";
import { language, t } from "../../shared/language.js";
import { emit, on } from "./changes.js";
import { recall, recallPlan, remember, rememberPlan } from "./memory.js";
import { record, send } from "./outbox.js";
import { api } from "./session.js";

const RETRY_MS = 15_000;
const NO_PLAN = { request: null, plan: null, revision: null, link: null, can_undo: false, can_redo: false };

/** `loaded` tells whether it is known if there is a plan, and `stale` whether the server was out of reach when last asked. */
export const trip = { ...NO_PLAN, loaded: false, stale: false };

let lastChange = Promise.resolve();
let retry;

/** Changes take turns, so that the plan on the screen is the one that the server saved last. */
function inTurn(change) {
  const result = lastChange.then(change);
  lastChange = result.catch(() => {});
  return result;
}

function show(saved) {
  const known = Object.fromEntries(Object.keys(NO_PLAN).map((name) => [name, saved?.[name] ?? NO_PLAN[name]]));
  Object.assign(trip, known, { loaded: true });
  for (const stop of trip.plan ? stopsOf(trip.plan) : []) stop.done = unsentTicks()[stop.place_id] ?? stop.done;
  emit("trip");
  return known;
}

function take(saved) {
  trip.stale = false;
  const known = show(saved);
  rememberPlan(known.plan && known);
  return saved;
}

export function restoreTrip() {
  if (recallPlan()) show(recallPlan());
  on("plan-elsewhere", () => show(recallPlan()));
  on("new-visitor", catchUp);
  for (const [target, event] of [[window, "online"], [document, "visibilitychange"]]) {
    target.addEventListener(event, () => document.hidden || catchUp());
  }
}

export const whenSettled = () => lastChange;
export const stopsOf = (plan) => plan.days.flatMap((day) => day.stops);
export const legsOf = (day) => [...[...day.stops, ...day.booked_journeys].flatMap(({ legs }) => legs), ...day.legs_back];
export const isInTheGuide = (id) => !id.startsWith("bookmark:");

export function loadTrip() {
  return inTurn(async () => {
    try {
      await sendTicks();
      const saved = await fetchTrip();
      const version = ({ revision, link, plan }) => [revision, link, plan?.language].join();
      if (trip.stale || !trip.loaded || version(saved) !== version(trip)) take(saved);
    } catch (error) {
      clearTimeout(retry);
      retry = setTimeout(catchUp, RETRY_MS); // a browser often takes itself for online when nothing gets through
      const isNews = !trip.stale;
      trip.stale = true;
      if (isNews) emit("trip");
      throw error;
    }
  });
}

export function planTrip(request) {
  return inTurn(async () => {
    await send();
    await api.post("plan", { ...request, lang: language, save: true });
    for (const name of ["ticks", "ticked"]) remember(name, undefined);
    take(await fetchTrip());
  });
}

/** Settles with the server's answer. If the plan has changed elsewhere, it catches up and changes nothing. */
export function editTrip(operation, fields = {}) {
  return inTurn(async () => {
    await Promise.all([send(), sendTicks()]);
    const before = doneIn(trip.plan);
    try {
      const answer = take(await post(operation, { ...fields, revision: trip.revision }));
      const after = doneIn(trip.plan);
      for (const { place_id } of stopsOf(trip.plan)) if (before.has(place_id) !== after.has(place_id)) noteVisit(place_id, after.has(place_id));
      return answer;
    } catch (error) {
      if (error.status !== 409 && error.status !== 404) throw error;
      take(await fetchTrip());
      throw new ApiError(t("The plan was changed elsewhere, so your change was not made. Here it is as it now stands."), error.status, { isTranslated: true });
    }
  });
}

/** It shows at once, with or without a signal. Unless the visit `isRecorded`, it goes into the history too. */
export function tick(id, done, { isRecorded = false } = {}) {
  remember("ticks", { ...unsentTicks(), [id]: done });
  if (!isRecorded) noteVisit(id, done);
  rememberPlan(show(trip));
  catchUp();
}

export const deleteTrip = () => inTurn(() => api.delete("me/plan").then(() => take(null)));
export const adoptTrip = (link) => inTurn(() => api.post("me/plan/adopt", { link, lang: language }).then(take));

export function shareTrip(isShared) {
  return inTurn(async () => {
    const answer = await (isShared ? api.post("me/plan/share") : api.delete("me/plan/share"));
    take(await fetchTrip());
    return answer?.link;
  });
}

const catchUp = () => trip.plan && loadTrip().catch(() => {});
const fetchTrip = () => api.get("me/plan", { lang: language });
const post = (operation, fields) => api.post("me/plan/edit", { operation, lang: language, now: new Date().toISOString(), ...fields });
const unsentTicks = () => recall("ticks") ?? {};
const doneIn = (plan) => new Set((plan ? stopsOf(plan) : []).filter(({ done }) => done).map(({ place_id }) => place_id));

async function sendTicks() {
  for (const [stop, done] of Object.entries(unsentTicks())) {
    const answer = await post(done ? "done" : "not_done", { stop }).catch((error) => {
      if (error.passing) throw error;
      return null; // the stop has left the plan meanwhile
    });
    const { [stop]: latest, ...others } = unsentTicks();
    if (latest === done) remember("ticks", others);
    if (answer) take(answer);
  }
}

/** Taking a tick back takes back only a visit that the tick itself recorded. */
function noteVisit(place_id, done) {
  const recorded = recall("ticked") ?? [];
  if (!isInTheGuide(place_id) || done === recorded.includes(place_id)) return;
  remember("ticked", done ? [...recorded, place_id] : recorded.filter((other) => other !== place_id));
  record({ kind: done ? "visit" : "retract", place_id });
}
