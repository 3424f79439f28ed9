// Closing a place for a season.

import { h } from "../../shared/dom.js";
import { calendarDay, DAY, moment } from "../format.js";
import { actionButton, complaint } from "./pieces.js";

export function closureText([first, last]) {
  if (first.length > 5) return `from ${calendarDay(first)} to ${calendarDay(last)}`;
  const [from, to] = [first, last].map((day) => moment(`2000-${day}`, { ...DAY, timeZone: "UTC" }));
  return `from ${from} to ${to}, every year`;
}

export function closuresPart(place, act) {
  const said = complaint();
  const [first, last] = [0, 1].map(() => h("input", { class: "input", type: "date" }));
  const yearly = h("input", { type: "checkbox" });
  async function close() {
    if (!first.value || !last.value) throw new Error("Choose the first and the last day on which it is closed.");
    const [first_day, last_day] = [first, last].map(({ value }) => value.slice(yearly.checked ? 5 : 0));
    await act("close", { first_day, last_day }, "The closure is saved.");
  }
  const reopen = () => act("revert", { fields: ["closures"] }, "The closures are removed.");
  return [
    place.closures.length > 0 && h("div", { class: "notice editor-banner" }, h("div", {}, place.closures.map((each) => h("p", {}, `Closed ${closureText(each)}`))), actionButton(place.closures.length > 1 ? "Remove all" : "Remove", said, reopen)),
    h(
      "details",
      {},
      h("summary", {}, "Close for a season"),
      h("div", { class: "editor-grid" }, h("label", { class: "field" }, h("span", {}, "Closed from"), first), h("label", { class: "field" }, h("span", {}, "Closed until"), last)),
      h("div", { class: "editor-inline spread" }, h("label", { class: "editor-check" }, yearly, "Every year"), actionButton("Close it", said, close)),
    ),
    said,
  ];
}
