// The guide that is open, and the anonymous visitor whom the server's cookie names.
import { ApiError, guideApi } from "../../shared/api.js";
import { t } from "../../shared/language.js";
import { titleOf } from "../words.js";
import { emit } from "./changes.js";

const NO_COOKIE = t("Visits and plans need a cookie, and this browser refuses it. Allow cookies for this site, then try again.");
const FRAMED = window.top === window ? "" : "?framed=true";

export let guide;
let calls, user, signingIn;

export async function connect(name) {
  calls = guideApi(name);
  signIn().catch(() => {}); // with no signal the saved plan still opens, and the next call that needs it tries again
  guide = await calls.get("");
  guide.title = guide.brand.title ?? titleOf(name);
}

/** Calls that fail together share one new identity. */
function signIn() {
  signingIn ??= calls.post(`session${FRAMED}`).then((session) => (user = session.user)).finally(() => (signingIn = null));
  return signingIn;
}

/** Become the visitor of another device. The page must then be opened afresh. */
export const takeOver = (code) => calls.post(`session/takeover${FRAMED}`, { code });

/** "me" in place of `users/{id}`, since the id changes if the cookie is lost. */
const resolved = (path) => path.replace(/^me\b/, () => `users/${encodeURIComponent(user)}`);

const renewing = (verb) => async (path, given) => {
  if (!user && (verb !== "get" || /^me\b/.test(path))) await signIn();
  try {
    return await calls[verb](resolved(path), given);
  } catch (error) {
    if (error.status !== 401 && error.status !== 403) throw error;
  }
  const before = user;
  await signIn();
  const answer = await calls[verb](resolved(path), given).catch((error) => {
    throw error.status === 401 ? new ApiError(NO_COOKIE, 401, { isTranslated: true }) : error;
  });
  if (user !== before) emit("new-visitor");
  return answer;
};

export const api = {
  url: (path) => calls.url(path),
  file: renewing("file"),
  get: renewing("get"),
  post: renewing("post"),
  delete: renewing("delete"),
};
