// Finds the guide to show, and opens it.
import { ApiError, findGuides, ROOT } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { t } from "../shared/language.js";
import { connect, guide } from "./data/session.js";
import { icon } from "./parts/icons.js";
import { problem } from "./parts/states.js";
import { openShell } from "./shell.js";
import { titleOf } from "./words.js";

const page = document.getElementById("page");

async function start() {
  try {
    const { names, chosen } = await findGuides();
    if (chosen === null) return welcome(t("Where are you going?"), guideLinks(names));
    await connect(chosen);
    if (!guide.places) return welcome(guide.title, h("p", { class: "muted" }, t("This guide is not ready yet. Come back soon.")));
    openShell(page, { severalGuides: names.length > 1 });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    welcome("nextstop", problem(error, start));
  }
}

function welcome(title, content) {
  const logo = h("img", { src: `${ROOT}static/shared/icon.svg`, alt: "", width: 56, height: 56 });
  fill(page, h("main", { class: "welcome" }, logo, h("h1", {}, title), content));
}

function guideLinks(names) {
  const link = (name) =>
    h("a", { class: "card", href: `?${new URLSearchParams({ guide: name })}` },
      icon("map"), h("bdi", {}, titleOf(name)), icon("right"));
  return [
    new URLSearchParams(location.search).has("guide") &&
      h("p", { class: "muted" }, t("This server has no guide of that name. Choose one of these.")),
    h("nav", { class: "guides", "aria-label": t("Guides") }, names.map(link)),
  ];
}

start();
