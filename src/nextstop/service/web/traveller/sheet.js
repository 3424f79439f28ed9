// On a phone, the handle that shares the screen between the map and the panel below it.
import { h } from "../shared/dom.js";
import { t } from "../shared/language.js";

const HEIGHTS = ["low", "half", "high"];
const SWIPE_PX = 24;

export function sheetHandle(app) {
  let pressedAt = null;

  function setHeight(height) {
    app.dataset.sheet = height;
    handle.setAttribute("aria-label", { low: t("Show the list"), half: t("Enlarge the list"), high: t("Enlarge the map") }[height]);
  }

  function step(by) {
    setHeight(HEIGHTS[HEIGHTS.indexOf(app.dataset.sheet) + by] ?? app.dataset.sheet);
  }

  const handle = h("button", {
    type: "button",
    class: "handle",
    onpointerdown(event) {
      pressedAt = event.clientY;
      handle.setPointerCapture(event.pointerId);
    },
    onpointerup(event) {
      const risen = pressedAt - event.clientY;
      if (Math.abs(risen) < SWIPE_PX) return;
      step(Math.sign(risen));
      pressedAt = null;
    },
    onclick(event) {
      const swiped = event.detail > 0 && pressedAt === null;
      if (!swiped) step(app.dataset.sheet === "high" ? -2 : 1);
    },
  });
  setHeight("half");
  return handle;
}
