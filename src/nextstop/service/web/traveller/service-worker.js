// Answers from this device when the server does not. The server writes the list of files in, and so a new release
// makes a new worker. What a plan needs is put by in data/offline.js.

const FILES = {{ files | tojson }};
const SHELL = "nextstop-shell:{{ version }}";
const PATIENCE_MS = 4000; // a weak signal may neither answer nor fail
const QUIET_MS = 20_000;

let failedAt = -Infinity;

addEventListener("install", (event) => {
  event.waitUntil(caches.open(SHELL).then((cache) => cache.addAll(FILES)).then(() => skipWaiting()));
});

addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method === "GET" && url.startsWith(registration.scope) && !/\/(users|shared-plans)\//.test(url)) event.respondWith(answer(event.request));
});

async function takeOver() {
  const older = (await caches.keys()).filter((name) => name.startsWith("nextstop-shell:") && name !== SHELL);
  await Promise.all([...older.map((name) => caches.delete(name)), clients.claim()]);
}

async function answer(request) {
  const kept = await caches.match(request, { ignoreVary: true, ignoreSearch: request.mode === "navigate" });
  if (!kept) return fetch(request);
  // Once the server has been too slow, the page's many files do not each wait for it.
  if (Date.now() - failedAt < QUIET_MS) return kept;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, "late"));
  const found = await Promise.race([fetch(request).catch(() => null), late]);
  if (found === "late") failedAt = Date.now();
  return found instanceof Response && found.status < 500 ? found : kept;
}
