// Buttons and fields, and redrawing them without losing the keyboard's place.
import { fill, h, moves } from "../../shared/dom.js";
import { icon } from "./icons.js";

export function button(label, onclick, { icon: drawing, look = "", ...attributes } = {}) {
  return h("button", { type: "button", class: `button ${look}`, onclick, ...attributes }, drawing && icon(drawing), label);
}

export function iconButton(drawing, label, onclick, { look = "quiet", ...attributes } = {}) {
  return button(null, onclick, { icon: drawing, look: `round ${look}`, "aria-label": label, title: label, ...attributes });
}

/** Shows a setting, and opens a dialog to change it. */
export function picker(drawing, label, onclick, key) {
  const attributes = { type: "button", class: "picker", "aria-haspopup": "dialog", "data-key": key, onclick };
  return h("button", attributes, icon(drawing), h("span", {}, label), icon("down"));
}

/** One line of a list to choose from. */
export function option(leading, label, detail, onclick) {
  const words = h("span", { class: "lines" }, h("b", {}, label), detail && h("small", {}, detail));
  return h("li", {}, h("button", { type: "button", class: "option", onclick }, leading, words));
}

export const plainTile = (drawing) => h("span", { class: "tile tint-grey" }, icon(drawing));

export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

export function searchBox(label, attributes) {
  const input = h("input", { type: "search", dir: "auto", autocomplete: "off", maxlength: 200, placeholder: label, "aria-label": label, ...attributes });
  return { input, element: h("div", { class: "search" }, icon("search"), input) };
}

/** Radio buttons side by side. `choices` are [value, label, icon?]. */
export function segmented(legend, name, choices, chosen) {
  const choice = ([value, label, drawing]) =>
    h("label", {}, h("input", { type: "radio", name, value, checked: value === chosen }), drawing && icon(drawing), label);
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "segmented" }, choices.map(choice)));
}

/** Like `fill`, but focus that was inside returns to the element with the same `data-key`, or else to the heading. */
export function redraw(container, ...children) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  fill(container, ...children);
  if (!focused || focused === document.activeElement) return;
  const twin = keyed(container, focused.dataset.key);
  (twin ?? container.closest(".view").querySelector("h2"))?.focus({ preventScroll: true });
}

/** Scroll just enough to show all of a card that has opened. */
export function reveal(card) {
  card?.scrollIntoView({ block: "nearest", behavior: moves() ? "smooth" : "auto" });
}

export const keyed = (container, key) => key && container.querySelector(`[data-key="${CSS.escape(key)}"]`) || null;
