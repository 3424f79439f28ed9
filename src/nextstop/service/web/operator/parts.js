// Pieces that the dashboard's sections share.

import { latestOnly } from "../shared/api.js";
import { announce, fill, h } from "../shared/dom.js";
import { moment, several } from "./format.js";

let headings = 0;

/** A titled region that shows `draw(await load())`, or why it cannot. `reload()` fetches it again. */
export function section(title, load, draw, ...controls) {
  const id = `heading-${++headings}`;
  const heading = h("h2", { id, tabindex: -1 }, title);
  const body = h("div", { class: "body" }, h("p", { class: "card state" }, "Loading…"));
  const latest = latestOnly();

  async function reload() {
    body.setAttribute("aria-busy", true);
    const content = await latest(load().then(draw, (error) => failure(error, reload)));
    const hadFocus = body.contains(document.activeElement);
    fill(body, content).removeAttribute("aria-busy");
    if (hadFocus) heading.focus({ preventScroll: true });
  }

  return { element: h("section", { "aria-labelledby": id }, h("header", {}, heading, controls), body), reload };
}

export const expiry = (before) =>
  before && h("p", { class: "notice" }, `The log no longer keeps lists from before ${moment(before)}, so these figures leave them out.`);

export function failure(error, retry) {
  const advice = error.status === 0 ? "The server does not answer. Check that nextstop serve is running, then try again." : error.message;
  return h("div", { class: "card state" }, h("p", { role: "alert" }, advice), h("button", { class: "button", onclick: retry }, "Try again"));
}

export function empty(title, ...advice) {
  return h("div", { class: "card state" }, h("h3", {}, title), h("p", { class: "muted" }, advice));
}

/** `tone` is "good", "warn", "bad" or nothing. */
export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** A list of which all but the first few items are folded away. */
export function folded(items, few, noun) {
  const rest = items.slice(few);
  return [h("ul", {}, items.slice(0, few)), rest.length > 0 && h("details", {}, h("summary", {}, several(rest.length, noun)), h("ul", {}, rest))];
}

/** The first cell of each row is its heading. */
export function table(caption, header, rows) {
  return h(
    "div",
    { class: "scrolls", tabindex: 0, role: "group", "aria-label": caption },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, header.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, rows.map(([first, ...rest]) => h("tr", {}, h("th", { scope: "row" }, first), rest.map((cell) => h("td", {}, cell))))),
    ),
  );
}

/** Ask before `act()`. The dialog stays open, with the reason, if that fails; otherwise `then()` follows. */
export function confirming({ title, text, verb, act, done, then }) {
  const said = h("p", { class: "complaint", role: "alert" });

  async function go({ currentTarget: button }) {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await act();
    } catch (error) {
      button.ariaDisabled = null;
      return fill(said, error.message);
    }
    dialog.close();
    announce(done);
    then();
  }

  const dialog = h(
    "dialog",
    { class: "card", "aria-labelledby": "question", "aria-describedby": "consequence", onclose: () => dialog.remove() },
    h("h2", { id: "question" }, title),
    h("p", { id: "consequence", class: "muted" }, text),
    said,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "button", autofocus: true, onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: "button primary", onclick: go }, verb),
    ),
  );
  document.getElementById("main").appendChild(dialog).showModal();
}
