// Searching for a place, what needs attention, and the latest edits.

import { announce, fill, h, isolated } from "../../shared/dom.js";
import { several } from "../format.js";
import { badge, empty } from "../parts.js";
import { historyList } from "./history.js";
import { about, actionButton, complaint, group, hrefOf, linkTo, nameOf, stateBadge, whileTyping } from "./pieces.js";

const FEW_TASKS = 8;
const TASKS = { hours: ["Hours", "warn"], match: ["Doubtful match", "warn"], duplicate: ["Duplicate", "warn"], import: ["Import"], wish: ["Wish"], texts: ["Approval"] };

/** Returns a function that loads the view. The search keeps its words from one time to the next. */
export function listView(editor) {
  const [found, home, said] = [h("div", { class: "editor-stack" }), h("div", { class: "editor-stack" }), complaint()];
  const search = () => (input.value.trim() ? editor.api.get("editor/search", { q: input.value }) : Promise.resolve(null));
  const input = h("input", { class: "input", type: "search", maxlength: 200, placeholder: "Search by name or id", "aria-label": "Search places", oninput: whileTyping(search, showFound) });
  let [tasks, showsAll] = [[], false];

  const visible = () => (showsAll ? tasks : tasks.slice(0, FEW_TASKS));
  const pinned = () => visible().flatMap((task) => task.place ?? []);

  function showFound(places, error) {
    home.hidden = Boolean(places || error);
    if (error) return fill(found, h("p", { class: "complaint", role: "alert" }, error.message));
    editor.show(places ?? pinned());
    if (!places) return fill(found);
    announce(`${several(places.length, "place")} found.`);
    fill(found, places.length ? h("ol", { class: "card editor-rows", "aria-label": "Places found" }, places.map(foundRow)) : empty("No place matches", "Check the spelling, or add the place."));
  }

  function taskRow(task) {
    const { place, other } = task;
    const act = (label, operation, body, done) =>
      actionButton(label, said, async () => {
        await editor.act(operation, { place: place.place_id, ...body });
        announce(done);
        await load();
        editor.show(pinned(), { move: false });
        home.querySelector("h3").focus({ preventScroll: true });
      });
    const actions = other
      ? [act("Merge", "merge", { into: other.place_id }, "Merged."), act("Keep both", "keep_apart", { other: other.place_id }, "Both are kept.")]
      : { import: () => act("Seen", "mark_checked", {}, "Marked as seen."), texts: () => h("a", { class: "button", href: "#moderation" }, "Read them") }[task.task]?.();
    return h(
      "li",
      { class: "editor-task" },
      h("span", { class: place ? "editor-number" : "editor-number blank", "aria-hidden": true }, place && pinned().indexOf(place) + 1),
      h("div", {}, h("p", { class: "editor-title" }, place ? [linkTo(place), other && [h("span", { class: "muted" }, " and "), linkTo(other)]] : isolated(task.text), " ", badge(...TASKS[task.task])), place && h("p", { class: "note" }, task.text), actions && h("div", { class: "actions" }, actions)),
    );
  }

  function drawHome(edits) {
    const more = () => {
      showsAll = true;
      drawHome(edits);
      editor.show(pinned());
      home.querySelectorAll(".editor-task")[FEW_TASKS].querySelector("a")?.focus();
    };
    const rest = tasks.length - visible().length;
    const todo = tasks.length
      ? [h("ol", { class: "editor-rows" }, visible().map(taskRow)), rest > 0 && h("button", { class: "button", onclick: more }, `Show ${rest} more`)]
      : h("p", { class: "muted" }, "Nothing needs attention.");
    fill(home, group("To do", said, todo), edits.length > 0 && group("Latest edits", historyList(edits, { withPlace: true })));
    home.querySelector("h3").tabIndex = -1;
  }

  async function load() {
    let edits;
    [tasks, edits] = await Promise.all([editor.api.get("editor/todo"), editor.api.get("editor/history", { limit: 20 })]);
    drawHome(edits);
  }

  const element = [
    h("header", {}, h("h2", { tabindex: -1 }, "Places"), h("div", { class: "actions" }, h("a", { class: "button", href: "#places/+place" }, "Add a place"), h("a", { class: "button", href: "#places/+event" }, "Add an event"))),
    input,
    found,
    home,
  ];
  return async () => {
    const [places] = await Promise.all([search(), load()]);
    return { element, shown: () => showFound(places) };
  };
}

function foundRow(place, at) {
  return h(
    "li",
    {},
    h("a", { class: "editor-found", href: hrefOf(place.place_id) }, h("span", { class: "editor-number", "aria-hidden": true }, at + 1), h("div", {}, h("p", { class: "editor-title" }, nameOf(place), " ", stateBadge(place)), h("p", { class: "note" }, isolated(about(place))))),
  );
}
