// The traveller's plan, the request that made it, and the places wanted for a plan that is still to be made.
import { emit } from "./changes.js";
import { recall, remember } from "./memory.js";
import { send } from "./outbox.js";
import { api } from "./session.js";

export const trip = { request: null, plan: null, loaded: false };

let lastChange = Promise.resolve();

/** Changes take turns, so that the plan on the screen is the one that the server saved last. */
function inTurn(change) {
  const result = lastChange.then(change).then((saved) => {
    Object.assign(trip, saved, { loaded: true });
    emit("trip");
  });
  lastChange = result.catch(() => {});
  return result;
}

export const whenSettled = () => lastChange;
export const loadTrip = () => inTurn(() => api.get("me/plan"));

/** `revise` is given the latest request, and returns the next. */
export function planTrip(revise) {
  return inTurn(async () => {
    await send();
    const request = revise(trip.request);
    const plan = await api.post("plan", { ...request, save: true });
    remember("wanted", undefined);
    return { request, plan };
  });
}

export function deleteTrip() {
  return inTurn(() => api.delete("me/plan").then(() => ({ request: null, plan: null })));
}

export const stopsOf = (plan) => plan.days.flatMap((day) => day.stops);
export const wanted = () => (trip.request ? trip.request.must : recall("wanted")) ?? [];

const without = (ids, id) => (ids ?? []).filter((other) => other !== id);
export const freeing = (request, id) => ({ ...request, must: without(request.must, id), avoid: without(request.avoid, id) });
export const pinning = (request, id) => ({ ...freeing(request, id), must: [...without(request.must, id), id] });
export const avoiding = (request, id) => ({ ...freeing(request, id), avoid: [...without(request.avoid, id), id] });

export const keepingTheRest = (request) => ({ ...request, keep: trip.plan });

/** Settles with the plan as it was, if there was one. */
export async function want(id) {
  if (!trip.loaded) await loadTrip();
  const before = trip.plan;
  if (before) return planTrip((request) => keepingTheRest(pinning(request, id))).then(() => before);
  keepWanted([...without(wanted(), id), id]);
  emit("trip");
}

export const keepWanted = (ids) => trip.request || remember("wanted", ids);
