// The frame of the page: the guide's name, the tabs, the open view and the map.
import { fill, h, isolated } from "../shared/dom.js";
import { on } from "./data/changes.js";
import { send } from "./data/outbox.js";
import { restorePosition } from "./data/position.js";
import { guide } from "./data/session.js";
import { historyView } from "./history/view.js";
import { nextView } from "./next/view.js";
import { icon } from "./parts/icons.js";
import { hint } from "./parts/states.js";
import { clearToast, toast, toasts } from "./parts/toast.js";
import { planView } from "./plan/view.js";
import { sheetHandle } from "./sheet.js";
import { openMap, stageElement } from "./stage.js";
import { counted, titleOf } from "./words.js";

export function openShell(page, { severalGuides }) {
  const mapped = guide.bounds !== null;
  restorePosition();
  const tabs = [
    tab("next", "Explore", "compass", nextView()),
    mapped && tab("plan", "Plan", "route", planView()),
    tab("history", "History", "history", historyView()),
  ].filter(Boolean);

  const app = h("div", { class: mapped ? "app mapped" : "app" });
  const main = h("main", {}, unsentNotice(), tabs.map(({ view }) => view.element));
  const title = brand(severalGuides);
  fill(page, fill(app,
    title,
    h("nav", { class: "tabs", "aria-label": "Sections" }, tabs.map(({ link }) => link)),
    h("div", { class: "sheet" }, mapped && sheetHandle(app), main, toasts, footer(mapped)),
    mapped && stageElement()));
  if (mapped) openMap(title);

  function openTab() {
    const open = tabs.find(({ link }) => link.hash === location.hash) ?? tabs[0];
    for (const { link, view } of tabs) {
      view.element.hidden = view !== open.view;
      link.ariaCurrent = view === open.view ? "page" : null;
    }
    document.title = `${open.link.textContent} · ${titleOf(guide.name)} · nextstop`;
    main.scrollTop = 0;
    open.view.show();
    return open.view.element;
  }

  addEventListener("hashchange", () => {
    clearToast();
    openTab().querySelector("h2")?.focus({ preventScroll: true });
  });
  on("refused", (error) => toast(`That was not saved. ${error.message}`));
  on("new-visitor", () => toast("This browser lost its cookie, so your history starts afresh."));
  send();
  openTab();
}

function tab(hash, label, drawing, view) {
  return { view, link: h("a", { href: `#${hash}` }, icon(drawing), label) };
}

function brand(severalGuides) {
  return h("header", { class: "brand" },
    h("img", { src: "/static/shared/icon.svg", alt: "nextstop", width: 28, height: 28 }),
    h("h1", {}, isolated(titleOf(guide.name))),
    severalGuides && h("a", { class: "button quiet round", href: "/", "aria-label": "Other guides", title: "Other guides" }, icon("down")));
}

function unsentNotice() {
  const notice = h("div", { class: "unsent", role: "status" });
  let shown = 0;
  on("unsent", (count) => {
    const words = `${counted(count, "change")} not sent yet. This device keeps trying, even if you come back later.`;
    if (count !== shown) fill(notice, count > 0 && hint("alert", words));
    shown = count;
  });
  return notice;
}

function footer(mapped) {
  const lines = [guide.notice, !mapped && "This guide has no coordinates, so it has no map, walking times or plans."].filter(Boolean);
  // On a phone it is cut short until it is tapped.
  return lines.length > 0 && h("footer", { class: "notice", tabindex: 0 }, h("p", { dir: "auto" }, lines.join(" ")));
}
