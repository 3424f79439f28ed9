// The operator's name, logo, colour and links, and the choice of language.
import { ROOT } from "../shared/api.js";
import { h, isolated } from "../shared/dom.js";
import { chooseLanguage, language, languages, t } from "../shared/language.js";
import { api, guide } from "./data/session.js";
import { icon } from "./parts/icons.js";
import { capitalised } from "./words.js";

export function brand(severalGuides) {
  const { colour, logo } = guide.brand;
  document.documentElement.classList.toggle("branded", Boolean(colour));
  document.documentElement.style.setProperty("--brand", colour ?? "");
  const src = logo ? api.url(`logo?v=${logo}`) : `${ROOT}static/shared/icon.svg`;
  document.querySelector("link[rel=icon]").href = src;
  const label = t("Other guides");
  return h("header", { class: "brand" },
    h("img", { src, alt: "", height: 28 }),
    h("h1", {}, isolated(guide.title)),
    severalGuides && h("a", { class: "button quiet round", href: ROOT, "aria-label": label, title: label }, icon("down")));
}

export function colophon() {
  const link = (href, words) => href && h("a", { href, target: "_blank", rel: "noreferrer" }, words);
  const own = (code) => capitalised(new Intl.DisplayNames(code, { type: "language" }).of(code));
  return h("div", { class: "colophon" },
    h("label", {}, icon("globe"),
      h("select", { "aria-label": t("Language"), onchange: ({ target }) => chooseLanguage(target.value) },
        languages.map((code) => h("option", { value: code, lang: code, selected: code === language }, own(code))))),
    link(guide.brand.privacy, t("Privacy")),
    link(guide.brand.contact, t("Contact")));
}
