// What stands in for content that is loading, empty or out of reach.
import { h } from "../../shared/dom.js";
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
  const again = button("Try again", retry, { icon: "again", look: "primary", "data-key": "retry" });
  const title = error.status === 429 ? "One moment" : error.passing ? "The guide is out of reach" : "That did not work";
  return h("div", { role: "alert" }, emptyState("alert", title, adviceOn(error), again));
}

export function adviceOn(error) {
  if (error.status !== 429) return error.message;
  return `That was a lot of requests. Wait ${error.retryAfter > 1 ? `${error.retryAfter} seconds` : "a moment"}, then try again.`;
}

export function hint(drawing, words, action) {
  return h("div", { class: "hint" }, icon(drawing), h("p", {}, words), action);
}
