// A new place, or an event with its days.

import { announce, h } from "../../shared/dom.js";
import { formFields } from "./fields.js";
import { hoursField } from "./hours.js";
import { actionButton, backLink, complaint, group, hrefOf } from "./pieces.js";
import { positionPart } from "./position.js";

export function addingView(editor, isEvent) {
  const [key, said] = [Symbol.for(isEvent), complaint()];
  const draft = editor.drafts.get(key) ?? editor.drafts.set(key, isEvent ? { kind: "sight" } : {}).get(key);
  const form = formFields({ choices: editor.choices, draft, stored: () => ({}), changed() {} });

  async function add() {
    const { name, ...fields } = form.changes();
    const lacking = [!name && "a name", isEvent && !(fields.opening_date && fields.end_date) && "its first and last day", editor.hasMap && fields.lat == null && "a position"].filter(Boolean);
    if (lacking.length) throw new Error(`It needs ${new Intl.ListFormat("en").format(lacking)}.`);
    const added = await editor.act("add", { name, fields });
    editor.drafts.delete(key);
    announce("Added.");
    location.replace(hrefOf(added.place_id));
  }

  const element = h(
    "form",
    { class: "editor-stack" },
    h("header", { class: "editor-head" }, backLink(), h("h2", { tabindex: -1 }, isEvent ? "A new event" : "A new place"), h("p", { class: "note" }, isEvent ? "Travellers are offered it only on its days." : "A photo and the other details can follow once it is added.")),
    group("About", form.grid("name*", "category", "kind", "description*")),
    group("When", isEvent && form.grid("opening_date", "end_date"), hoursField(editor, form)),
    group("Where", positionPart(editor, form, { place_id: "", name: isEvent ? "The new event" : "The new place" })),
    h("div", { class: "card editor-save" }, said, h("a", { class: "button", href: "#places", onclick: () => editor.drafts.delete(key) }, "Cancel"), actionButton(isEvent ? "Add the event" : "Add the place", said, add, { class: "button primary", type: "submit" })),
  );
  return { element, shown: () => editor.show([], { move: false }) };
}
