// What the traveller feels like: in words, or by category.
import { fill, h, isolated } from "../../shared/dom.js";
import { language, t, tn } from "../../shared/language.js";
import { guide } from "../data/session.js";
import { option, redraw, searchBox } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { groups, tile } from "../parts/kinds.js";
import { KINDS } from "../words.js";

const TYPING_MS = 450;
const MOST_LISTED = 60;

/** `last` is what `chosen()` gave before the page was reloaded. */
export function wishControls(onChange, last) {
  const offered = groups();
  const chips = h("div", { class: "chips categories", role: "group", "aria-label": t("Categories") });
  const { input, element: box } = searchBox(t("What do you feel like?"), { enterkeyhint: "search", oninput: typed });
  let [like, timer] = [last?.like ?? "", null];
  let chosen = offered.find(({ tint }) => tint === last?.group?.tint) ?? last?.group ?? null;
  input.value = like;

  function typed() {
    clearTimeout(timer);
    timer = setTimeout(takeWords, TYPING_MS);
  }

  function submit(event) {
    event.preventDefault();
    if (matchMedia("(pointer: coarse)").matches) input.blur(); // the keyboard would hide the answer
    takeWords();
  }

  function takeWords() {
    if (like === input.value.trim()) return;
    like = input.value.trim();
    onChange();
  }

  function choose(group) {
    chosen = group;
    drawChips();
    chips.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    onChange();
  }

  async function chooseOther() {
    const other = await askCategory();
    if (other) choose({ ...other, icon: "check", tint: "grey" });
  }

  function drawChips() {
    const chip = (drawing, label, attributes) =>
      h("button", { type: "button", class: "chip", "data-key": offered.some((group) => group.label === label) ? label : "other", ...attributes }, icon(drawing), isolated(label));
    const toggle = (group) =>
      chip(group.icon, group.label, {
        class: `chip tint-${group.tint}`,
        "aria-pressed": group === chosen,
        onclick: () => choose(group === chosen ? null : group),
      });
    redraw(chips,
      offered.map(toggle),
      chosen && !offered.includes(chosen)
        ? toggle(chosen)
        : guide.categories.length > 1 && chip("more", t("More"), { "aria-haspopup": "dialog", onclick: chooseOther }));
  }

  drawChips();
  return {
    element: [h("form", { role: "search", onsubmit: submit }, box), chips],
    value: () => ({ like: like || undefined, categories: chosen?.categories, kinds: chosen?.kinds }),
    chosen: () => ({ like, group: chosen }),
    clear() {
      like = input.value = "";
      choose(null);
    },
  };
}

/** Categories are the sources' own words, mostly English, so other languages choose among kinds. */
function askCategory() {
  const all = language === "en"
    ? guide.categories.map(({ name, kind, count }) => ({ label: name, kind, count, categories: [name] }))
    : Object.entries(guide.kinds).map(([kind, count]) => ({ label: KINDS[kind], kind, count, kinds: [kind] })).sort((one, other) => other.count - one.count);
  return ask(t("All categories"), (close) => {
    const [status, list] = [h("p", { class: "caption", role: "status" }), h("ul", { class: "options" })];
    const { input, element } = searchBox(t("Search categories"), { oninput: draw });
    function draw() {
      const found = all.filter(({ label }) => label.toLowerCase().includes(input.value.trim().toLowerCase()));
      const tooMany = found.length > MOST_LISTED && t("The largest {shown} of {count}. Type to find the others.", { shown: MOST_LISTED, count: found.length });
      fill(status, found.length ? tooMany : t("No category has that name. Try fewer letters."));
      fill(list, found.slice(0, MOST_LISTED).map((each) =>
        option(tile(each), isolated(each.label), tn("{count} place", "{count} places", each.count), () => close(each))));
    }
    draw();
    return [element, status, list];
  }, "tall");
}
