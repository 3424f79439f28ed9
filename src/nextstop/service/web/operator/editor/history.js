// Edits, in words.

import { h, isolated, shortened } from "../../shared/dom.js";
import { moment } from "../format.js";
import { folded } from "../parts.js";
import { closureText } from "./closures.js";
import { labelOf, valueText } from "./fields.js";
import { linkTo } from "./pieces.js";

const UNDONE = { listed: "Shown again", deleted: "Restored", merged_into: "Separated again", closures: "Closures removed" };
const SAID = {
  revert: (fields) => (fields.length ? (UNDONE[fields] ?? `Reverted: ${[...new Set(fields.map(labelOf))].join(", ")}`) : "All edits reverted"),
  closures: (all) => `Closed ${closureText(all.at(-1))}`,
  deleted: () => "Deleted",
  merged_into: (id) => `Merged into ${id}`,
  distinct_from: (ids) => `Kept apart from ${ids.join(", ")}`,
  checked: () => "Import's change seen",
  listed: (isListed) => (isListed ? "Shown" : "Hidden"),
  image: (address) => (address ? "New photo" : "Photo removed"),
  names: (names) => Object.entries(names).map(([code, name]) => set(`Name (${code})`, name)),
  extra: (values) => Object.entries(values).map(([key, value]) => set(key, value)),
};

const set = (label, value) => (value == null ? `${label} emptied` : `${label}: ${shortened(valueText(value), 80)}`);

export function historyList(edits, { withPlace = false } = {}) {
  const row = (edit) => {
    const lines = Object.entries(edit.changes).flatMap(([name, value]) => SAID[name]?.(value) ?? set(labelOf(name), value));
    return h("li", {}, h("div", {}, withPlace && h("p", { class: "editor-title" }, linkTo(edit)), lines.map((line) => h("p", {}, isolated(line)))), h("span", { class: "note" }, edit.time ? moment(edit.time) : "Earlier"));
  };
  return h("div", { class: "editor-history" }, folded(edits.map(row), 4, "earlier edit"));
}
