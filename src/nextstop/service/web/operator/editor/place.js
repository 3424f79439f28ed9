// One place: its fields, its state, and all that can be done to it.

import { announce, fill, h, isolated } from "../../shared/dom.js";
import { several } from "../format.js";
import { confirming } from "../parts.js";
import { closuresPart } from "./closures.js";
import { formFields, keyedFields } from "./fields.js";
import { historyList } from "./history.js";
import { hoursField } from "./hours.js";
import { askToMerge } from "./merging.js";
import { photoPart } from "./photo.js";
import { actionButton, backLink, complaint, group, hrefOf, linkTo, nameOf, stateBadge } from "./pieces.js";
import { positionPart } from "./position.js";

const NEWS_MS = 5000;
const LANGUAGES = new Intl.DisplayNames(["en"], { type: "language" });
const NAMES = { wide: true, label: languageOf, keyLabel: "Language's code", placeholder: "A language's code, such as de", pattern: /^[a-z]{2,3}(-[A-Za-z]+)*$/ };
const COLUMNS = { label: (key) => key, keyLabel: "Column's name", placeholder: "A new column's name", pattern: /\S/ };

function languageOf(code) {
  try {
    return LANGUAGES.of(code.replaceAll("_", "-"));
  } catch {
    return code;
  }
}

export function placeView(editor, first) {
  const element = h("form", { class: "editor-stack" });
  const draft = editor.drafts.get(first.place_id) ?? editor.drafts.set(first.place_id, {}).get(first.place_id);
  const show = (place, move) => editor.show([place, place.may_be].filter(Boolean), { numbered: false, move });

  /** Draws the form again from the server's answer. What is typed and not yet saved stays. */
  async function act(operation, body, done, after = () => {}) {
    const place = await editor.act(operation, { place: first.place_id, ...body });
    after();
    announce(done);
    if (place.place_id !== first.place_id) return location.replace(hrefOf(place.place_id));
    const [unfolded, focused] = [[...element.querySelectorAll("details.card")].map((each) => each.open), document.activeElement.id];
    draw(place, done);
    element.querySelectorAll("details.card").forEach((each, at) => (each.open = unfolded[at]));
    (document.getElementById(focused) ?? element.querySelector("h2")).focus({ preventScroll: true });
    show(place, false);
  }

  function draw(place, news) {
    const [said, bar] = [complaint(), h("div", { class: "card editor-save" })];
    const keyOf = (name) => name.match(/^(names|extra)\.(.*)$/s);
    const stored = (name) => (keyOf(name) ? place[keyOf(name)[1]][keyOf(name)[2]] : place.fields[name]) ?? {};
    const revert = (name) => act("revert", { fields: [name] }, "Reverted.", () => delete draft[name]);
    const form = formFields({ choices: editor.choices, draft, stored, revert, said, changed: () => drawBar() });
    const forget = () => Object.keys(draft).forEach((name) => delete draft[name]);
    const keys = (column) => [...new Set([...Object.keys(place[column]), ...Object.keys(draft).flatMap((name) => (keyOf(name)?.[1] === column ? keyOf(name)[2] : []))])];

    function discard() {
      forget();
      draw(place);
      show(place, false);
      element.querySelector("h2").focus({ preventScroll: true });
    }

    function drawBar(told) {
      const unsaved = Object.keys(draft).length;
      const save = () => act("change", { fields: form.changes() }, "Saved. Travellers see it now.", forget);
      bar.classList.toggle("idle", !unsaved && !told);
      fill(bar, fill(said), unsaved ? [h("p", {}, several(unsaved, "unsaved change")), h("button", { class: "button", type: "button", onclick: discard }, "Discard"), actionButton("Save", said, save, { class: "button primary", type: "submit" })] : told && h("p", { class: "editor-done" }, told));
    }

    const sources = [...new Set(place.sources.map((each) => each.source))];
    const isGone = ["merged", "deleted"].includes(place.state);
    fill(
      element,
      h("header", { class: "editor-head" }, backLink(), h("h2", { tabindex: -1 }, nameOf(place), " ", stateBadge(place)), h("p", { class: "note" }, isolated(place.place_id), " · ", sources.length ? ["from ", isolated(sources.join(", "))] : "added here")),
      banners(editor, place, act),
      !isGone && [
        group("About", form.grid("name*", "category", "kind", "description*", "dwell_minutes", "featured")),
        group("When", hoursField(editor, form, place), closuresPart(place, act), form.grid("temporarily_closed", "closed", "opening_date", "end_date")),
        group("Photo", photoPart(editor, place, form, act)),
        group("Where", positionPart(editor, form, place), form.grid("website", "phone")),
        group("Access and food", form.grid("wheelchair", "kids", "free", "indoor", "price", "outdoor_seating", "cuisine*", "diet*")),
        unfolding("Names in other languages", keyedFields(form, "names", keys("names"), NAMES)),
        unfolding("Your own columns", keyedFields(form, "extra", keys("extra"), COLUMNS)),
        unfolding("Ranking", form.grid("importance", "fame", "outside_only", "hiking", "chain", "wikidata", "part_of*")),
        removals(editor, place, act, forget),
      ],
      place.history.length > 0 && group("History", historyList(place.history)),
      bar,
    );
    drawBar(news);
    if (news) setTimeout(() => bar.querySelector(".editor-done") && drawBar(), NEWS_MS);
  }

  element.addEventListener("submit", (event) => event.preventDefault());
  draw(first);
  return { element, shown: () => show(first, true) };
}

const unfolding = (title, content) => h("details", { class: "card editor-group" }, h("summary", {}, title), h("div", { class: "editor-stack" }, content));

/** What is out of the ordinary about the place, each with the way to settle it. */
function banners(editor, place, act) {
  const said = complaint();
  const banner = (words, ...buttons) => h("div", { class: "notice editor-banner" }, h("p", {}, words), h("div", { class: "actions" }, buttons));
  const button = (label, operation, body, done) => actionButton(label, said, () => act(operation, body, done));
  const revert = (label, field, done) => button(label, "revert", { fields: [field] }, done);
  const other = place.may_be;
  const byState = {
    merged: () => banner(["Merged into ", linkTo(place.merged_into), "."], revert("Separate again", "merged_into", "They are two places again.")),
    deleted: () => banner("Deleted. No import brings it back.", revert("Restore", "deleted", "Restored.")),
    retired: () => banner("A newer map no longer has it, so it is not offered.", button("It is still open", "change", { fields: { closed: false } }, "It is offered again.")),
    hidden: () => banner("Travellers who have not been here do not see it.", place.fields.listed.origin === "edit" && place.fields.listed.beneath !== false ? revert("Show again", "listed", "Travellers see it again.") : button("Show it", "change", { fields: { listed: true } }, "Travellers see it now.")),
  };
  return [
    byState[place.state]?.(),
    other && banner(["This may be the same place as ", linkTo(other), "."], button("Merge", "merge", { into: other.place_id }, "Merged."), button("Keep both", "keep_apart", { other: other.place_id }, "Both are kept.")),
    place.merged.length > 0 && h("p", { class: "note" }, "Merged into this place: ", place.merged.map((each, at) => [at > 0 && ", ", linkTo(each)])),
    said,
  ];
}

function removals(editor, place, act, forget) {
  const said = complaint();
  const name = place.name ?? place.place_id;
  const asking = (verb, title, text, operation, done) =>
    h("button", { class: "button danger", type: "button", onclick: () => confirming({ title, text, verb, done, act: () => act(operation, {}, done, forget), then() {} }) }, verb);
  const isEdited = place.closures.length > 0 || [place.fields, place.names, place.extra].flatMap(Object.values).some((field) => field.origin === "edit");
  return group(
    "The whole place",
    h(
      "div",
      { class: "actions" },
      place.state !== "hidden" && actionButton("Hide", said, () => act("hide", {}, "Hidden from travellers.")),
      h("button", { class: "button", type: "button", onclick: () => askToMerge(editor, place, (other) => act("merge", { into: other.place_id }, "Merged.")) }, "Merge into…"),
      isEdited && place.sources.length > 0 && asking("Revert all", `Revert every edit of ${name}?`, "It goes back to what its sources say. The history keeps what you had written.", "revert", "All edits are reverted."),
      asking("Delete", `Delete ${name}?`, "It leaves every list, plan and search, and no import brings it back. You can restore it here.", "delete", "Deleted."),
    ),
    said,
  );
}
