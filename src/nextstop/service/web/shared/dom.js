// Building elements. Whatever is given as a string goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

/** h("button", { class: "button", onclick }, "Save"). Attributes and children that are null or false are left out. */
export function h(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), ...children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElementNS(SVG, tag), attributes), ...children);
}

/** Replace an element's children with nodes, strings, numbers and arrays of them. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** Someone else's words, kept from turning the direction of the sentence around them. */
export function isolated(text) {
  return h("bdi", {}, text);
}

/** At most `most` characters, of which the last is … if any were left out. */
export function shortened(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("").trimEnd()}…` : text;
}

/** Whether things may glide, or must jump. */
export const moves = () => !matchMedia("print, (prefers-reduced-motion: reduce)").matches;

/** Say something to those who use a screen reader. */
export function announce(text) {
  fill(announcer, h("p", {}, text));
}

const present = (value) => value !== null && value !== undefined && value !== false;

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, String(value));
    else if (present(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

// A live region is heard only if it was in the page before its text.
const announcer = document.body.appendChild(h("div", { id: "announcer", class: "visually-hidden", role: "status" }));
