// A modal dialog: a sheet on a phone, a box on a desktop.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { button, iconButton, keyed } from "./controls.js";

const DOUBLE_TAP_MS = 400;
const SAME_SPOT_PX = 12;

const open = []; // each dialog is a step in the browser's history, so that Back closes it
let lastTap;

addEventListener("popstate", () => open.splice(history.state?.dialogs ?? 0).reverse().forEach((end) => end()));

// The second half of a double tap on a dialog's button must not land on what lay beneath it.
addEventListener("click", (event) => {
  if (!event.detail) return;
  const { target, timeStamp, clientX: x, clientY: y } = event;
  const isEcho = lastTap?.dialog?.isConnected === false && timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS
    && (event.detail > 1 || Math.hypot(x - lastTap.x, y - lastTap.y) < SAME_SPOT_PX);
  lastTap = { dialog: target.closest("dialog"), timeStamp, x, y };
  if (!isEcho) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

/** `content(close)` builds the inside. Settles with what `close` was given; undefined if the dialog was dismissed. */
export function ask(title, content, look = "") {
  return new Promise((resolve) => {
    const opener = document.activeElement;
    let answer;
    const remove = () => {
      dialog.close();
      dialog.remove();
      if (!opener.isConnected) keyed(document, opener.dataset.key)?.focus(); // it was redrawn meanwhile
      resolve(answer);
    };
    let isClosing = false;
    const close = (given) => {
      if (isClosing || !dialog.isConnected) return;
      [isClosing, answer] = [true, given];
      history.back();
    };
    history.replaceState({ dialogs: open.length }, "");
    history.pushState({ dialogs: open.push(remove) }, "");
    const header = h("header", {}, h("h2", { id: "dialog-title" }, title), iconButton("close", t("Close"), () => close()));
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
      button(t("Cancel"), () => close(false), { autofocus: true }),
      button(verb, () => close(true), { look: "primary danger" })),
  ]);
}
