// Pieces that the editor's views share.

import { latestOnly } from "../../shared/api.js";
import { fill, h, isolated } from "../../shared/dom.js";
import { badge } from "../parts.js";

const TYPING_MS = 180;
const STATES = { hidden: ["Hidden", "warn"], closed: ["Closed for good", "bad"], retired: ["Gone from the map", "bad"], deleted: ["Deleted", "bad"], merged: ["Merged"] };

export const hrefOf = (id) => `#places/${encodeURIComponent(id)}`;
export const nameOf = (place) => isolated(place.name ?? place.place_id);
export const linkTo = (place) => h("a", { href: hrefOf(place.place_id) }, nameOf(place));
export const stateBadge = ({ state }) => STATES[state] && badge(...STATES[state]);
export const about = (place) => [place.category, place.address].filter(Boolean).join(" · ");
export const backLink = () => h("a", { class: "button quiet editor-back", href: "#places" }, "← All places");
export const complaint = () => h("p", { class: "complaint", role: "alert" });

export function group(title, ...content) {
  return h("section", { class: "card editor-group", "aria-label": title }, h("h3", {}, title), content);
}

/** Calls `ask()` once typing pauses, and gives the last answer or error to `show`. */
export function whileTyping(ask, show) {
  const latest = latestOnly();
  let waiting;
  return () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => latest(ask()).then(show, (error) => show(null, error)), TYPING_MS);
  };
}

/** A button that runs `act()` once at a time, and puts the reason into `said` if that fails. */
export function actionButton(label, said, act, attributes = {}) {
  async function onclick(event) {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    fill(said);
    try {
      await act();
    } catch (error) {
      fill(said, error.message.replaceAll("`", "")).scrollIntoView({ block: "nearest" });
    }
    button.ariaDisabled = null;
  }
  const button = h("button", { class: "button", type: "button", onclick, ...attributes }, label);
  return button;
}
