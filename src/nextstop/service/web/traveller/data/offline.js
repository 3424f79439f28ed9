// Putting by what the plan needs when there is no signal: the page, its stops' details and the map along its routes.
import { decoded } from "../../map/polyline.js";
import { ROOT } from "../../shared/api.js";
import { language } from "../../shared/language.js";
import { emit, on } from "./changes.js";
import { api, guide } from "./session.js";
import { isInTheGuide, legsOf, stopsOf, trip } from "./trip.js";

const QUIET_MS = 2000; // after the last change
const AT_ONCE = 3; // requests, which leaves the traveller's own a connection
const ZOOMS = [10, 11, 12, 13, 14, 15, 16, 17];
const MOST_TILES = 350; // the closest zooms are left out of a longer trip

export const offline = { isReady: false };

const cacheName = () => `nextstop-plan:${guide.name}`;
const isPossible = () => "serviceWorker" in navigator && "caches" in window; // only over HTTPS
const fresh = new Set(); // the addresses that this page has fetched
let timer;
let saving = Promise.resolve();

export function keepOffline() {
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (saving = saving.then(save).then(ready, () => ready(false))), QUIET_MS);
  };
  if (!isPossible()) return;
  on("trip", () => trip.stale || soon());
  soon();
}

/** Where the plan goes is private too. */
export async function dropOffline() {
  clearTimeout(timer);
  fresh.clear();
  if (isPossible()) await caches.delete(cacheName()).catch(() => {});
}

function ready(isReady) {
  offline.isReady = isReady;
  emit("offline");
}

async function save() {
  if (!trip.plan) return dropOffline().then(() => false);
  await navigator.serviceWorker.register(`${ROOT}service-worker.js`);
  const cache = await caches.open(cacheName());
  const wanted = new Set([...ofThePage(), ...ofThePlan(trip.plan)].map((address) => new URL(address, location).href));
  for (const request of await cache.keys()) if (!wanted.has(request.url)) await cache.delete(request);
  const waiting = [...wanted].reverse();
  const work = async () => {
    while (waiting.length) await putBy(waiting.pop(), cache);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  await navigator.serviceWorker.ready;
  return true;
}

async function putBy(address, cache) {
  if (fresh.has(address) && (await cache.match(address, { ignoreVary: true }))) return;
  const answer = await fetch(address);
  if (answer.status === 429 || answer.status >= 500) throw new Error(answer.statusText); // the next change tries again
  await cache.put(address, answer);
  fresh.add(address);
}

function ofThePage() {
  const own = [`${ROOT}?${new URLSearchParams({ guide: guide.name })}`, `${ROOT}v1/guides`, api.url("")];
  const logo = document.querySelector(".brand img")?.src;
  return [...own, logo, language !== "en" && `${ROOT}static/languages/${language}.json`].filter(Boolean);
}

function ofThePlan(plan) {
  const ids = stopsOf(plan).map(({ place_id }) => place_id).filter(isInTheGuide);
  // Another site's tiles may not be fetched in bulk.
  const layers = guide.tiles ? [] : guide.has_streets ? ["scenery", "places"] : ["places"];
  const tiles = tilesAlong(plan.days.flatMap(waysOf)).flatMap((tile) => layers.map((layer) => api.url(`map/${layer}/${tile}`)));
  return [...ids.map((id) => api.url(`places/${encodeURIComponent(id)}`)), ...tiles];
}

function waysOf(day) {
  return [...legsOf(day).map(({ polyline }) => decoded(polyline)), ...[day.start, ...day.stops].map(({ lat, lon }) => [[lat, lon]])];
}

/** As "z/x/y", with a margin of one tile but at the closest zoom. */
function tilesAlong(ways) {
  const kept = [];
  for (const zoom of ZOOMS) {
    const [side, margin, tiles] = [2 ** zoom, zoom === ZOOMS.at(-1) ? [0] : [-1, 0, 1], new Set()];
    for (const [x, y] of ways.flatMap((way) => sampled(way.map((point) => onTheWorld(point, side))))) {
      for (const right of margin) for (const down of margin) tiles.add(`${zoom}/${(Math.floor(x) + right) & (side - 1)}/${Math.floor(y) + down}`);
    }
    if (kept.length + tiles.size > MOST_TILES) break;
    kept.push(...tiles);
  }
  return kept;
}

/** Web Mercator, for a world that is `side` tiles wide. */
function onTheWorld([lat, lon], side) {
  return [((lon + 180) / 360) * side, (0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / (2 * Math.PI)) * side];
}

/** With points between, so that no tile is passed over. */
function sampled(points) {
  return points.flatMap(([x, y], at) => {
    const [toX, toY] = points[at + 1] ?? [x, y];
    const steps = Math.min(MOST_TILES, 1 + Math.floor(2 * Math.hypot(toX - x, toY - y)));
    return Array.from({ length: steps }, (_, step) => [x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps]);
  });
}
