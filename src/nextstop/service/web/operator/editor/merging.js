// Choosing the place that another is the same as.

import { fill, h, isolated } from "../../shared/dom.js";
import { about, actionButton, complaint, nameOf, stateBadge, whileTyping } from "./pieces.js";

/** `merge(other)` is awaited, and the dialog stays open with the reason if it fails. */
export function askToMerge(editor, place, merge) {
  const [said, found] = [complaint(), h("ul", { class: "editor-rows editor-candidates" })];
  const row = (other) => {
    const choose = () => merge(other).then(() => dialog.close());
    return h("li", { class: "editor-inline spread" }, h("div", {}, h("p", { class: "editor-title" }, nameOf(other), " ", stateBadge(other)), h("p", { class: "note" }, isolated(about(other) || other.place_id))), actionButton("Merge", said, choose, { "aria-label": `Merge into ${other.name ?? other.place_id}` }));
  };
  const search = whileTyping(
    () => editor.api.get("editor/search", { q: input.value, limit: 8 }),
    (places, error) => {
      const others = (places ?? []).filter((other) => other.place_id !== place.place_id && !["merged", "deleted"].includes(other.state));
      fill(said, error?.message);
      fill(found, others.length ? others.map(row) : h("li", { class: "note" }, "No other place matches."));
    },
  );
  const input = h("input", { class: "input", type: "search", value: place.name, maxlength: 200, "aria-label": "Search for the other place", oninput: search });
  const dialog = h(
    "dialog",
    { class: "card", "aria-labelledby": "question", onclose: () => dialog.remove() },
    h("h2", { id: "question" }, "Merge ", nameOf(place), " into…"),
    h("p", { class: "muted" }, "The place that you choose stays. It takes this one's visits, and the details that it lacks. This can be undone."),
    input,
    found,
    said,
    h("div", { class: "actions" }, h("button", { class: "button", onclick: () => dialog.close() }, "Cancel")),
  );
  document.getElementById("main").appendChild(dialog).showModal();
  search();
}
