// The frame of the page: the guide's name, the tabs, the open view and the map.
import { fill, h } from "../shared/dom.js";
import { t, tn } from "../shared/language.js";
import { brand, colophon } from "./brand.js";
import { on } from "./data/changes.js";
import { send } from "./data/outbox.js";
import { restorePosition } from "./data/position.js";
import { guide } from "./data/session.js";
import { historyView } from "./history/view.js";
import { nextView } from "./next/view.js";
import { icon } from "./parts/icons.js";
import { showPlace } from "./parts/place-dialog.js";
import { adviceOn, hint } from "./parts/states.js";
import { clearToast, toast, toasts } from "./parts/toast.js";
import { planView } from "./plan/view.js";
import { sheetHandle } from "./sheet.js";
import { openMap, stageElement } from "./stage.js";

export function openShell(page, { severalGuides }) {
  const mapped = guide.bounds !== null;
  restorePosition();
  const tabs = [
    tab("next", t("Explore"), "compass", nextView()),
    mapped && tab("plan", t("Plan"), "route", planView()),
    tab("history", t("History"), "history", historyView()),
  ].filter(Boolean);

  const app = h("div", { class: mapped ? "app mapped" : "app" });
  const main = h("main", {}, unsentNotice(), tabs.map(({ view }) => view.element), colophon());
  const title = brand(severalGuides);
  fill(page, fill(app,
    title,
    h("nav", { class: "tabs", "aria-label": t("Sections") }, tabs.map(({ link }) => link)),
    h("div", { class: "sheet" }, mapped && sheetHandle(app), main, toasts, footer(mapped)),
    mapped && stageElement()));
  if (mapped) openMap(title);

  function openTab() {
    const open = tabs.find(({ link }) => link.hash === location.hash) ?? tabs[0];
    for (const { link, view } of tabs) {
      view.element.hidden = view !== open.view;
      link.ariaCurrent = view === open.view ? "page" : null;
    }
    document.title = `${open.link.textContent} · ${guide.title}`;
    main.scrollTop = 0;
    open.view.show();
    return open.view.element;
  }

  addEventListener("hashchange", () => {
    clearToast();
    openTab().querySelector("h2")?.focus({ preventScroll: true });
  });
  on("refused", (error) => toast(t("That was not saved. {reason}", { reason: adviceOn(error) })));
  on("new-visitor", () => toast(t("This browser lost its cookie, so your history starts afresh.")));
  send();
  openTab();
  const linked = new URLSearchParams(location.search).get("place");
  if (linked) showPlace(linked);
}

function tab(hash, label, drawing, view) {
  return { view, link: h("a", { href: `#${hash}` }, icon(drawing), label) };
}

function unsentNotice() {
  const notice = h("div", { class: "unsent", role: "status" });
  let shown = 0;
  on("unsent", (count) => {
    const words = tn(
      "{count} change not sent yet. This device keeps trying, even if you come back later.",
      "{count} changes not sent yet. This device keeps trying, even if you come back later.", count);
    if (count !== shown) fill(notice, count > 0 && hint("alert", words));
    shown = count;
  });
  return notice;
}

function footer(mapped) {
  const lines = [guide.notice, !mapped && t("This guide has no coordinates, so it has no map, walking times or plans.")].filter(Boolean);
  // On a phone it is cut short until it is tapped.
  return lines.length > 0 && h("footer", { class: "notice", tabindex: 0 }, h("p", { dir: "auto" }, lines.join(" ")));
}
