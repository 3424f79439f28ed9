// What stands in for content that is loading, empty or out of reach.
import { h } from "../../shared/dom.js";
import { language, t } from "../../shared/language.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

export function loading(words) {
  const ghost = () => h("div", { class: "ghost" }, h("span"), h("span"), h("span"));
  return h("div", { class: "loading" }, h("p", { class: "muted", role: "status" }, words), ghost(), ghost(), ghost());
}

export function emptyState(drawing, title, advice, ...actions) {
  return h("div", { class: "empty" },
    icon(drawing), h("h3", {}, title), h("p", { class: "muted" }, advice), h("div", { class: "row" }, actions));
}

export function problem(error, retry) {
  const again = button(t("Try again"), retry, { icon: "again", look: "primary", "data-key": "retry" });
  const title = error.status === 429 ? t("One moment") : error.passing ? t("The guide is out of reach") : t("That did not work");
  return h("div", { role: "alert" }, emptyState("alert", title, adviceOn(error), again));
}

/** The server's own messages are in English, so other languages get the gist. */
export function adviceOn({ status, retryAfter: seconds, message, passing, isTranslated }) {
  if (status === 429) {
    return seconds > 1
      ? t("That was a lot of requests. Wait {seconds} seconds, then try again.", { seconds })
      : t("That was a lot of requests. Wait a moment, then try again.");
  }
  if (language === "en" || isTranslated) return message;
  return passing ? t("The server does not answer. Check your connection, then try again.") : t("The guide could not do that. Change what you asked for, or reload the page.");
}

export function hint(drawing, words, action) {
  return h("div", { class: "hint" }, icon(drawing), h("p", {}, words), action);
}
