// One guide's page: its data at a glance, and the sections below.

import { ROOT } from "../shared/api.js";
import { announce, fill, h, isolated } from "../shared/dom.js";
import { activitySection } from "./activity.js";
import { appearanceSection } from "./appearance.js";
import { placesSection } from "./editor/places.js";
import { dataTab } from "./data.js";
import { experimentSection } from "./experiment.js";
import { calendarDay, CLOCK, count, moment } from "./format.js";
import { modelsSection } from "./models.js";
import { moderationTab } from "./moderation.js";
import { section } from "./parts.js";
import { rulesTab } from "./rules.js";
import { updatesSection } from "./updates.js";

const COUNTS = { places: "Places", visits: "Visits", users: "Visitors", ratings: "Ratings", reviews: "Reviews" };

/** Each is given the guide's calls and its name, and returns { element, reload }. It is made when it is first opened. */
const TABS = {
  overview: ["Overview", overview],
  places: ["Places", placesSection],
  rules: ["Rules", rulesTab],
  moderation: ["Moderation", moderationTab],
  data: ["Import", dataTab],
  appearance: ["Appearance", appearanceSection],
};

/** `refused()` is called if the key stops working. */
export function dashboard(name, guide, refused) {
  const watched = (call) => (...given) =>
    call(...given).catch((error) => {
      if ([401, 403].includes(error.status)) refused();
      throw error;
    });
  const api = { ...guide, ...Object.fromEntries(["get", "post", "put", "delete"].map((method) => [method, watched(guide[method])])) };
  const updated = h("span", { class: "note" });
  const links = Object.entries(TABS).map(([key, [label]]) => h("a", { href: `#${key}` }, label));
  const [opened, content] = [{}, h("div", { class: "tab" })];
  let shown;

  async function reload() {
    await shown.reload();
    fill(updated, main.querySelector(".state [role=alert]") ? null : `As of ${moment(Date.now(), CLOCK)}`);
  }

  function openTab() {
    const key = Object.keys(TABS).find((each) => location.hash.split("/")[0] === `#${each}`) ?? "overview";
    for (const link of links) link.ariaCurrent = link.hash === `#${key}` ? "page" : null;
    if (shown && shown === opened[key]) return;
    shown = opened[key] ??= TABS[key][1](api, name);
    fill(content, shown.element);
    reload();
  }

  const main = h(
    "div",
    { class: "dashboard" },
    h(
      "header",
      {},
      h("h1", { tabindex: -1 }, isolated(name)),
      h(
        "div",
        { class: "actions" },
        updated,
        h("button", { class: "button", onclick: () => reload().then(() => announce("Refreshed.")) }, "Refresh"),
        h("a", { class: "button", href: `${ROOT}?${new URLSearchParams({ guide: name })}` }, "Traveller's page"),
      ),
      h("nav", { class: "tabs", "aria-label": "Sections" }, links),
    ),
    content,
  );
  addEventListener("hashchange", () => main.isConnected && openTab());
  openTab();
  // A guide without places has nothing to show but how to get some.
  if (!location.hash) api.get("").then(({ places }) => places || location.hash || location.replace("#data"), () => {});
  return main;
}

function overview(api) {
  const reload = () => Promise.all(sections.map((each) => each.reload()));
  const sections = [
    section("Data", () => api.get("info"), glance),
    activitySection(api),
    experimentSection(api),
    modelsSection(api, reload),
    updatesSection(api),
  ];
  const [data, activity, experiment, models, updates] = sections.map((each) => each.element);
  data.classList.add("untitled");
  return { element: [data, activity, experiment, h("div", { class: "columns" }, models, updates)], reload };
}

function glance(info) {
  const figure = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  const facts = [
    info.visits ? `Visits from ${calendarDay(info.first_day)} to ${calendarDay(info.last_day)}` : "No visits yet",
    `Time zone ${info.timezone ?? "not known, so UTC"}`,
    info.encoder && info.encoder !== "none" && `Text encoder ${info.encoder}`,
    ...info.transit.map((feed) => `Timetable of ${feed.agency} until ${calendarDay(feed.last_day)}`),
  ];
  const notices = [info.notice, ...info.transit.map((feed) => feed.warning)].filter(Boolean);
  return h(
    "div",
    { class: "card glance" },
    h("dl", {}, Object.entries(COUNTS).map(([key, name]) => figure(name, count(info[key])))),
    h("footer", {}, h("p", { class: "note" }, facts.filter(Boolean).map((fact) => h("span", {}, fact))), notices.map((notice) => h("p", { class: "notice" }, isolated(notice)))),
  );
}
