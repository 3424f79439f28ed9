// A modal dialog: a sheet on a phone, a box on a desktop.
import { h } from "../../shared/dom.js";
import { button, iconButton, keyed } from "./controls.js";

/** `content(close)` builds the inside. Settles with what `close` was given; undefined if the dialog was dismissed. */
export function ask(title, content, look = "") {
  return new Promise((resolve) => {
    const opener = document.activeElement;
    const close = (answer) => {
      if (!dialog.isConnected) return;
      dialog.close();
      dialog.remove();
      if (!opener.isConnected) keyed(document, opener.dataset.key)?.focus(); // it was redrawn meanwhile
      resolve(answer);
    };
    const header = h("header", {}, h("h2", { id: "dialog-title" }, title), iconButton("close", "Close", () => close()));
    const dialog = h("dialog", {
      class: look,
      "aria-labelledby": "dialog-title",
      onclose: () => close(),
      onmousedown: (event) => event.target === dialog && close(),
    }, header, h("div", { class: "dialog-body" }, content(close)));
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function confirmLoss(title, consequence, verb) {
  return ask(title, (close) => [
    h("p", {}, consequence),
    h("div", { class: "row even" },
      button("Cancel", () => close(false), { autofocus: true }),
      button(verb, () => close(true), { look: "primary danger" })),
  ]);
}
