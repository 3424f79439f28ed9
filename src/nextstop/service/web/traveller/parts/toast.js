// A passing message, perhaps with something to do about it.
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { button, iconButton } from "./controls.js";
import { adviceOn } from "./states.js";

const SHOWN_MS = 9000;

export const toasts = h("div", { class: "toasts", role: "status" });
let timer;

/** `action` is [label, what it does]. */
export function toast(words, action) {
  const act = () => {
    clearToast();
    action[1]();
  };
  const buttons = [action && button(action[0], act, { look: "quiet" }), iconButton("close", t("Close message"), clearToast)];
  fill(toasts, h("div", { class: "toast" }, h("p", {}, words), buttons));
  clearTimeout(timer);
  timer = setTimeout(expire, SHOWN_MS);
}

export function toastProblem(error, retry) {
  toast(adviceOn(error), error.passing && retry && [t("Try again"), retry]);
}

export function clearToast() {
  if (toasts.contains(document.activeElement)) document.querySelector(".view:not([hidden]) h2").focus({ preventScroll: true });
  fill(toasts);
}

function expire() {
  if (toasts.matches(":focus-within")) timer = setTimeout(expire, SHOWN_MS);
  else clearToast();
}
