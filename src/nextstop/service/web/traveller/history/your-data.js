// Taking everything away, or erasing it.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { forgetAll } from "../data/memory.js";
import { dropOffline } from "../data/offline.js";
import { discardUnsent, send } from "../data/outbox.js";
import { api, guide } from "../data/session.js";
import { whenSettled } from "../data/trip.js";
import { button } from "../parts/controls.js";
import { confirmLoss } from "../parts/dialog.js";
import { saveFile } from "../parts/files.js";
import { toast, toastProblem } from "../parts/toast.js";
import { askHandover } from "./handover.js";

const JUST_ERASED = "erased";

export function yourData() {
  if (history.state === JUST_ERASED) {
    history.replaceState(null, "");
    toast(t("Your history and plan are erased."));
  }
  return h("section", { class: "your-data" },
    h("h3", {}, t("Your data")),
    h("p", { class: "muted" }, t("You have no account. This guide’s server keeps your visits and your plan, and a cookie in this browser finds them again.")),
    h("div", { class: "row" },
      button(t("Export"), exportAll, { icon: "download" }),
      button(t("Use another device"), askHandover, { icon: "swap", "aria-haspopup": "dialog" }),
      button(t("Erase everything"), erase, { icon: "trash", look: "danger", "aria-haspopup": "dialog" })));
}

async function exportAll() {
  try {
    await send();
    const [past, saved] = await Promise.all([api.get("me"), api.get("me/plan")]);
    saveFile(`${guide.name}-history.json`, new Blob([JSON.stringify({ ...past, ...saved }, null, 2)]));
  } catch (error) {
    toastProblem(error, exportAll);
  }
}

async function erase() {
  const consequence = t("Your visits, ratings, notes and plan go from the server and from this device, for good.");
  if (!(await confirmLoss(t("Erase everything?"), consequence, t("Erase")))) return;
  try {
    // Nothing under way may arrive after the erasure.
    await Promise.all([discardUnsent(), whenSettled()]);
    await api.delete("me");
  } catch (error) {
    return toastProblem(error, erase);
  }
  forgetAll();
  await dropOffline();
  history.replaceState(JUST_ERASED, "");
  location.reload();
}
