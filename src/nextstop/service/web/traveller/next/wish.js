// What the traveller feels like: in words, or by category.
import { fill, h, isolated } from "../../shared/dom.js";
import { guide } from "../data/session.js";
import { option, redraw, searchBox } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { groups, tile } from "../parts/kinds.js";
import { counted } from "../words.js";

const TYPING_MS = 450;
const MOST_LISTED = 60;

export function wishControls(onChange) {
  const offered = groups();
  const chips = h("div", { class: "chips categories", role: "group", "aria-label": "Categories" });
  const { input, element: box } = searchBox("What do you feel like?", { enterkeyhint: "search", oninput: typed });
  let [like, chosen, timer] = ["", null, null];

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
    const category = await askCategory();
    if (category) choose({ label: category, icon: "check", tint: "grey", categories: [category] });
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
        : guide.categories.length > 1 && chip("more", "More", { "aria-haspopup": "dialog", onclick: chooseOther }));
  }

  drawChips();
  return {
    element: [h("form", { role: "search", onsubmit: submit }, box), chips],
    value: () => ({ like: like || undefined, categories: chosen?.categories }),
    clear() {
      like = input.value = "";
      choose(null);
    },
  };
}

function askCategory() {
  return ask("All categories", (close) => {
    const [status, list] = [h("p", { class: "caption", role: "status" }), h("ul", { class: "options" })];
    const { input, element } = searchBox("Search categories", { oninput: draw });
    function draw() {
      const found = guide.categories.filter(({ name }) => name.toLowerCase().includes(input.value.trim().toLowerCase()));
      const tooMany = found.length > MOST_LISTED && `The largest ${MOST_LISTED} of ${found.length}. Type to find the others.`;
      fill(status, found.length ? tooMany : "No category has that name. Try fewer letters.");
      fill(list, found.slice(0, MOST_LISTED).map(({ name, count }) =>
        option(tile(name), isolated(name), counted(count, "place"), () => close(name))));
    }
    draw();
    return [element, status, list];
  }, "tall");
}
