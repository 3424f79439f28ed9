// Feedback on its way to the server. It goes in order, outlasts a reload, and keeps its event_id on every try.
import { emit } from "./changes.js";
import { recall, remember } from "./memory.js";
import { api } from "./session.js";

const LATE_MS = 60_000;
const LONGEST_WAIT_S = 30;

let sending = Promise.resolve();
let timer;
let failures = 0;

const queued = () => recall("outbox") ?? [];
export const unsent = () => queued().map(({ event }) => event);

/** Settles once the server has the event, or it has been put by for a later try. */
export function record(fields) {
  // crypto.randomUUID needs HTTPS.
  const event_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  remember("outbox", [...queued(), { event: { event_id, ...fields }, made: Date.now() }]);
  return send();
}

export function send() {
  return (sending = sending.then(sendAll));
}

/** Drop what waits, and settle when nothing is under way. */
export function discardUnsent() {
  remember("outbox", []);
  return sending;
}

/** A click that only shows interest changes neither the list nor the history. */
const matters = (event) => event.kind !== "click" || !event.list_id;

async function sendAll() {
  clearTimeout(timer);
  let changed = false;
  while (queued().length) {
    const [{ event, made }] = queued();
    const time = Date.now() - made > LATE_MS ? new Date(made).toISOString() : undefined;
    const waited = Math.max(0, Math.floor((Date.now() - made) / 1000)) || undefined; // an erasure on another device covers it
    try {
      await api.post("feedback", { time, waited, ...event });
    } catch (error) {
      if (error.passing) {
        timer = setTimeout(send, 1000 * (error.retryAfter ?? Math.min(2 ** failures++, LONGEST_WAIT_S)));
        break;
      }
      if (matters(event)) emit("refused", error);
    }
    failures = 0;
    changed ||= matters(event);
    remember("outbox", queued().filter((other) => other.event.event_id !== event.event_id));
  }
  emit("unsent", unsent().filter(matters).length);
  if (changed) emit("history");
}

addEventListener("online", () => failures && send());
