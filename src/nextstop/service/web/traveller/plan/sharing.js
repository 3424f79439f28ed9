// A link that shows a companion the plan, and a calendar that follows it.
import { ROOT } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { language, t } from "../../shared/language.js";
import { api, guide } from "../data/session.js";
import { shareTrip, trip } from "../data/trip.js";
import { button, field } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { adviceOn } from "../parts/states.js";

export const pathOfShared = (link) => `shared-plans/${encodeURIComponent(link)}`;

export function askShare() {
  const [body, status] = [h("div", { class: "stack" }), h("p", { class: "caption", role: "status" })];

  async function setShared(isShared) {
    try {
      await shareTrip(isShared);
      fill(status, !isShared && t("The link no longer works."));
      draw();
      body.querySelector("button").focus();
    } catch (error) {
      fill(status, adviceOn(error));
    }
  }

  function draw() {
    const explanation = h("p", {}, t("Anyone with the link sees where and when your days go, and each change that you make. They see nothing of your history, your ticks or why a stop was chosen."));
    if (!trip.link) return fill(body, explanation, button(t("Make a link"), () => setShared(true), { look: "primary" }));
    const address = new URL(`${ROOT}?${new URLSearchParams({ guide: guide.name, shared: trip.link })}#plan`, location).href;
    const shown = h("input", { class: "input", readonly: true, value: address, onfocus: () => shown.select() });
    return fill(body, explanation, field(t("Link"), shown),
      h("div", { class: "actions" }, button(navigator.share ? t("Send") : t("Copy"), () => pass(shown, status), { icon: "out", look: "primary" }), subscription(trip.link)),
      button(t("Withdraw the link"), () => setShared(false), { icon: "trash", look: "quiet danger" }));
  }

  draw();
  return ask(t("Share this plan"), () => [body, status]);
}

export function subscription(link) {
  const href = new URL(`${api.url(pathOfShared(link))}?format=ics&lang=${language}`, location).href.replace(/^https?/, "webcal");
  return h("a", { class: "button", href }, icon("calendar"), t("Follow in my calendar"));
}

async function pass(input, status) {
  if (navigator.share) return navigator.share({ url: input.value }).catch(() => {}); // the traveller closed the sheet
  input.select();
  const copied = await navigator.clipboard?.writeText(input.value).then(() => true, () => false);
  return fill(status, copied ? t("Copied.") : t("The link is selected. Copy it from there."));
}
