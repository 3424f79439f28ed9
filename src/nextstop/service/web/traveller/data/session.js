// The guide that is open, and the anonymous visitor whom the server's cookie names.
import { guideApi } from "../../shared/api.js";

export let guide;
let calls, user;

export async function connect(name) {
  calls = guideApi(name);
  [guide] = await Promise.all([calls.get(""), signIn()]);
}

async function signIn() {
  ({ user } = await calls.post("session"));
}

/** "me" in place of `users/{id}`, since the id changes if the cookie is lost. */
const resolved = (path) => path.replace(/^me\b/, () => `users/${encodeURIComponent(user)}`);

const renewing = (verb) => async (path, given) => {
  try {
    return await calls[verb](resolved(path), given);
  } catch (error) {
    if (error.status !== 401 && error.status !== 403) throw error;
    await signIn();
    return calls[verb](resolved(path), given);
  }
};

export const api = {
  file: renewing("file"),
  get: renewing("get"),
  post: renewing("post"),
  delete: renewing("delete"),
};
