// Carrying the history and the plan to another device, by a code that is typed there.
import { fill, h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { forgetAll } from "../data/memory.js";
import { dropOffline } from "../data/offline.js";
import { send } from "../data/outbox.js";
import { api, takeOver } from "../data/session.js";
import { whenSettled } from "../data/trip.js";
import { button, field } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { adviceOn } from "../parts/states.js";

export function askHandover() {
  const [shown, status] = [h("div", { role: "status" }), h("p", { class: "caption", role: "alert" })];
  const typed = h("input", { class: "input", required: true, maxlength: 30, autocomplete: "off", autocapitalize: "characters", spellcheck: "false" });

  async function showCode() {
    try {
      await send();
      const { code } = await api.post("session/handover");
      fill(shown, h("p", { class: "code", translate: "no" }, code), h("p", { class: "caption" }, t("Type it on your other device within ten minutes. Whoever types it sees all your history, so give it to nobody.")));
    } catch (error) {
      fill(shown, adviceOn(error));
    }
  }

  async function useCode(event) {
    event.preventDefault();
    try {
      await Promise.all([send(), whenSettled()]);
      await takeOver(typed.value);
    } catch (error) {
      return fill(status, error.status === 422 ? t("This code is wrong, used or too old. Make a new one on the other device.") : adviceOn(error));
    }
    forgetAll();
    await dropOffline();
    return location.reload();
  }

  return ask(t("Use another device"), () => [
    h("p", {}, t("Both devices then share one history and one plan.")),
    button(t("Show a code for my other device"), showCode, { look: "primary" }),
    shown,
    h("form", { class: "stack", onsubmit: useCode },
      field(t("Or type the code from your other device"), typed),
      h("p", { class: "caption" }, t("This device’s own history and plan are then erased.")),
      h("button", { class: "button" }, t("Use the code"))),
    status,
  ]);
}
