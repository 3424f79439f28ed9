// A place's fields as controls, each with where its value came from.

import { fill, h, isolated, shortened } from "../../shared/dom.js";
import { actionButton } from "./pieces.js";

const YES_OR_NO = [["", "Not known"], ["true", "Yes"], ["false", "No"]];
const sentence = (word) => word[0].toUpperCase() + word.slice(1).replaceAll("_", " ");
const text = (type = "text", more = {}) => () => h("input", { class: "input", type, dir: "auto", autocomplete: "off", ...more });
const choice = (options) => h("select", { class: "input" }, options.map(([value, label]) => h("option", { value }, label)));
const yesOrNo = () => choice(YES_OR_NO);

/** Each has its label, and makes its control from the editor's `choices`. */
const FIELDS = {
  name: ["Name", text()],
  category: ["Category", text()],
  kind: ["Kind", ({ kind }) => choice([["", "As its category says"], ...kind.map((each) => [each, sentence(each)])])],
  description: ["Description", () => h("textarea", { class: "input", rows: 3, dir: "auto" })],
  dwell_minutes: ["Minutes to see it", text("text", { inputmode: "decimal" })],
  opening_hours: ["Opening hours", () => h("textarea", { class: "input editor-line", rows: 1, placeholder: "Tue-Sun 10am-5pm", spellcheck: "false", maxlength: 1000 })],
  opening_date: ["First day", text("date")],
  end_date: ["Last day", text("date")],
  temporarily_closed: ["Closed for now", yesOrNo],
  closed: ["Closed for good", yesOrNo],
  lat: ["Latitude", text()],
  lon: ["Longitude", text()],
  address: ["Address", text()],
  website: ["Website", text("text", { inputmode: "url", spellcheck: "false" })],
  phone: ["Phone", text("tel")],
  image_credit: ["Photo credit", text()],
  wheelchair: ["Wheelchair access", yesOrNo],
  kids: ["Good for children", yesOrNo],
  free: ["Free entry", yesOrNo],
  indoor: ["Indoors", yesOrNo],
  price: ["Price level", () => choice([["", "Not known"], ["1", "Cheap"], ["2", "Moderate"], ["3", "Expensive"], ["4", "Very expensive"]])],
  outdoor_seating: ["Seats outside", yesOrNo],
  cuisine: ["Cuisine", text()],
  diet: ["Diets", ({ diet }) => text("text", { placeholder: diet.join(", ").replaceAll("_", " ") })()],
  featured: ["Editors' pick", yesOrNo],
  outside_only: ["Seen from outside only", yesOrNo],
  hiking: ["Reached by hiking", yesOrNo],
  chain: ["Part of a chain", yesOrNo],
  importance: ["Importance, 0 to 1", text("text", { inputmode: "decimal" })],
  fame: ["Fame, as a count", text("text", { inputmode: "decimal" })],
  wikidata: ["Wikidata id", text()],
  part_of: ["Part of (a place's id)", text()],
};

export const labelOf = (name) => FIELDS[name]?.[0] ?? sentence(name);
export const valueText = (value) => (typeof value === "boolean" ? (value ? "Yes" : "No") : typeof value === "object" ? JSON.stringify(value) : String(value));
const inControl = (value) => (value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value));

/**
 * The controls of one form. `draft` maps each changed field to what was typed; "names.de" and "extra.x" are single keys.
 * `stored(name)` gives { value, origin, beneath }. `revert(name)` is left out for a new place.
 */
export function formFields({ choices, draft, stored, revert, said, changed }) {
  const controls = {};

  function note(name, typed) {
    if (typed === inControl(stored(name).value)) delete draft[name];
    else draft[name] = typed;
    changed(name);
  }

  function field(name, { label = labelOf(name), wide = false } = {}) {
    const control = (controls[name] = (FIELDS[name]?.[1] ?? text())(choices));
    control.id = `field-${Object.keys(controls).length}`;
    control.value = draft[name] ?? inControl(stored(name).value);
    control.addEventListener("input", () => note(name, control.value));
    return h("div", { class: wide ? "field wide" : "field" }, h("div", { class: "editor-label" }, h("label", { for: control.id }, isolated(label)), origin(name, label)), control);
  }

  function origin(name, label = labelOf(name)) {
    const { origin: source, beneath } = stored(name);
    if (source !== "edit" || !revert) return source && source !== "edit" && h("span", { class: "note" }, "from ", isolated(source));
    const title = beneath == null ? "No source has a value" : `Back to: ${shortened(valueText(beneath), 200)}`;
    return h("span", { class: "note edited" }, "edited ", actionButton("Revert", said, () => revert(name), { class: "editor-link", title, "aria-label": `Revert ${label}` }));
  }

  function set(name, value) {
    controls[name].value = value;
    note(name, String(value));
  }

  /** The body of a change. Latitude and longitude go together, and an emptied control empties its field. */
  function changes() {
    const names = new Set(Object.keys(draft).flatMap((name) => (["lat", "lon"].includes(name) ? ["lat", "lon"] : name)));
    const fields = {};
    for (const name of names) {
      const typed = (draft[name] ?? controls[name].value).trim();
      const [, column, key] = name.match(/^(names|extra)\.(.*)$/s) ?? [];
      const value = typed === "" ? null : column === "extra" ? asBefore(typed, stored(name).value) : FIELDS[name]?.[1] === yesOrNo ? typed === "true" : typed;
      if (column) fields[column] = { ...fields[column], [key]: value };
      else fields[name] = value;
    }
    return fields;
  }

  return { field, origin, set, changes, controls, grid: (...names) => h("div", { class: "editor-grid" }, names.map((name) => (name.endsWith("*") ? field(name.slice(0, -1), { wide: true }) : field(name)))) };
}

/** A number or a truth value stays one, so that rules and signals still read the column. */
function asBefore(typed, before) {
  if (typeof before === "string") return typed;
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

/** The fields under `column` ("names" or "extra"), with a way to add a key. */
export function keyedFields(form, column, keys, { label, keyLabel, placeholder, pattern, wide }) {
  const grid = h("div", { class: "editor-grid" }, keys.map((key) => form.field(`${column}.${key}`, { label: label(key), wide })));
  const said = h("p", { class: "complaint", role: "alert" });
  const key = h("input", { class: "input", "aria-label": keyLabel, placeholder, maxlength: 60, onkeydown: (event) => event.key === "Enter" && add(event) });
  function add(event) {
    event.preventDefault();
    const typed = key.value.trim();
    if (!pattern.test(typed)) return fill(said, `Write the ${keyLabel.toLowerCase()} first.`);
    if (!form.controls[`${column}.${typed}`]) grid.append(form.field(`${column}.${typed}`, { label: label(typed), wide }));
    form.controls[`${column}.${typed}`].focus();
    key.value = "";
    fill(said);
  }
  return [grid, h("div", { class: "editor-inline" }, key, h("button", { class: "button", type: "button", "aria-label": `Add ${keyLabel.toLowerCase()}`, onclick: add }, "Add")), said];
}
