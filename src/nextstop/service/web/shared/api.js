// The service's HTTP interface.

/** The path below which the service is offered, with a slash at both ends. */
export const ROOT = new URL("../..", import.meta.url).pathname;
const PATIENCE_MS = 45_000; // a long plan may search for 30 s

/** `status` is 0 when no answer came. `retryAfter` is in seconds, if the server named a wait. */
export class ApiError extends Error {
  constructor(message, status = 0, { retryAfter = null, isTranslated = false } = {}) {
    super(message);
    Object.assign(this, { status, retryAfter, isTranslated });
  }

  /** Whether the same request may succeed later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** The answer's JSON, or null if it has none; with `file`, its Blob. `key` is the operator's. */
export async function request(method, path, { body, query = {}, key, file } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null)).toString();
  const headers = { ...(body && { "Content-Type": "application/json" }), ...(key && { Authorization: `Bearer ${key}` }) };
  let response, text;
  try {
    const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
    response = await fetch(search ? `${path}?${search}` : path, options);
    if (file && response.ok) return await response.blob();
    text = await response.text();
  } catch {
    throw new ApiError("The server does not answer. Check your connection, then try again.");
  }
  // A proxy's error page is not JSON.
  const answer = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return answer;
  const message = answer?.error ?? `The server answered with an error (${response.status}). Try again in a moment.`;
  throw new ApiError(message, response.status, { retryAfter: Number(response.headers.get("Retry-After")) || null });
}

/** PUT a file. Unlike `fetch`, this tells `onProgress` the share that has been sent. */
function upload(path, file, key, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    sending.open("PUT", path);
    sending.setRequestHeader("Authorization", `Bearer ${key}`);
    sending.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    sending.onloadend = () => {
      const { status, response } = sending;
      const cause = status === 413 ? "The server's proxy takes no file this large." : "The upload was broken off. Try again.";
      return status === 204 ? resolve() : reject(new ApiError(response?.error ?? cause, status));
    };
    sending.send(file);
  });
}

/** Calls under /v1/guides/{name}/. The path "" is the guide's summary. */
export function guideApi(name, key) {
  const url = (path) => `${ROOT}v1/guides/${encodeURIComponent(name)}${path && "/"}${path}`;
  return {
    url,
    get: (path, query) => request("GET", url(path), { query, key }),
    file: (path, query) => request("GET", url(path), { query, key, file: true }),
    post: (path, body) => request("POST", url(path), { body, key }),
    put: (path, body) => request("PUT", url(path), { body, key }),
    upload: (path, file, onProgress) => upload(url(path), file, key, onProgress),
    delete: (path) => request("DELETE", url(path), { key }),
  };
}

/** The names of the server's guides, and the one that `?guide=` names or the only one; else null. */
export async function findGuides() {
  const names = (await request("GET", `${ROOT}v1/guides`)).map((guide) => guide.name);
  const asked = new URLSearchParams(location.search).get("guide") ?? (names.length === 1 ? names[0] : null);
  return { names, chosen: names.includes(asked) ? asked : null };
}

/** `await latest(promise)` never settles once `latest` has been called again, so an overtaken answer is not shown. */
export function latestOnly() {
  let newest;
  return (promise) => {
    const mine = (newest = Symbol());
    return new Promise((resolve, reject) => {
      Promise.resolve(promise).then(
        (value) => mine === newest && resolve(value),
        (error) => mine === newest && reject(error),
      );
    });
  };
}
