// What holds for every list: the traveller's interests and needs. This device keeps them, and sends them with each question.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { emit } from "../data/changes.js";
import { recall, remember } from "../data/memory.js";
import { button, iconButton } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { groups } from "../parts/kinds.js";
import { NEEDS } from "../words.js";

const stored = () => recall("preferences") ?? { interests: [], needs: [] };

/** As options of a list or a plan. */
export const preferences = () => Object.fromEntries(Object.entries(stored()).filter(([, chosen]) => chosen.length));

export function preferencesButton() {
  const look = stored().needs.length ? "primary" : "quiet";
  return iconButton("sliders", t("Interests and needs"), askPreferences, { look, "aria-haspopup": "dialog", "data-key": "preferences" });
}

/** For a traveller who has neither answered nor skipped it. */
export function invitation() {
  return !recall("preferences") && groups().length > 1 && h("div", { class: "hint invitation" },
    icon("spark"),
    h("p", {}, t("What are you interested in?")),
    button(t("Choose"), askPreferences, { "aria-haspopup": "dialog", "data-key": "choose interests" }),
    button(t("Skip"), () => keep(stored()), { look: "quiet" }));
}

async function askPreferences() {
  const { interests, needs } = stored();
  const chosen = await ask(t("Interests and needs"), (close) => {
    const choice = (name, value, label, checked) => h("label", { class: "chip" }, h("input", { type: "checkbox", name, value, checked }), label);
    const choices = (legend, boxes) => h("fieldset", {}, h("legend", {}, legend), h("div", { class: "chips wrapping" }, boxes));
    function save(event) {
      event.preventDefault();
      const form = new FormData(event.target);
      close({ interests: form.getAll("interests").flatMap((kinds) => kinds.split(",")), needs: form.getAll("needs") });
    }
    return h("form", { class: "stack", onsubmit: save },
      choices(t("Show me more of"), groups().map(({ kinds, label }) => choice("interests", kinds.join(), label, interests.includes(kinds[0])))),
      choices(t("Only places known to offer"), Object.entries(NEEDS).map(([need, label]) => choice("needs", need, label, needs.includes(need)))),
      h("button", { class: "button primary" }, t("Save")));
  });
  if (chosen) keep(chosen);
}

function keep(chosen) {
  remember("preferences", chosen);
  emit("preferences");
}
