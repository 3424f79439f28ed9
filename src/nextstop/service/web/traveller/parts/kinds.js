// How each kind of place is drawn, and the groups in which they are offered.
import { h } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { guide } from "../data/session.js";
import { icon } from "./icons.js";

const GROUPS = [
  {
    label: t("Sights"),
    tint: "teal",
    icons: {
      sight: "camera", castle: "castle", worship: "dome", viewpoint: "view", square: "square", monument: "monument",
      venue: "ticket", zoo: "ticket", "theme park": "ticket",
    },
  },
  { label: t("Museums"), tint: "violet", icons: { museum: "museum", gallery: "frame" } },
  { label: t("Eat"), tint: "red", icons: { restaurant: "fork", "fast food": "fork" } },
  { label: t("Coffee"), tint: "amber", icons: { café: "cup" } },
  { label: t("Parks"), tint: "green", icons: { park: "tree", nature: "tree" } },
  { label: t("Drinks"), tint: "pink", icons: { bar: "bar" } },
  { label: t("Shops"), tint: "blue", icons: { mall: "shop", market: "shop", shop: "shop" } },
];

const groupOf = (kind) => GROUPS.find(({ icons }) => kind in icons);
const kindsIn = (group) => Object.keys(group.icons).filter((kind) => kind in guide.kinds);

/** The groups that this guide has places in. */
export function groups() {
  const offered = (group) => ({ ...group, icon: Object.values(group.icons)[0], kinds: kindsIn(group) });
  return GROUPS.map(offered).filter(({ kinds }) => kinds.length);
}

/** Whether it is a place with a door, whose hours are worth checking. */
export const hasDoor = ({ kind, outside_only }) => !outside_only && !["park", "nature", "viewpoint", "square", "monument"].includes(kind);

/** A tinted square with the icon of the place's kind. */
export function tile({ kind }, ...badges) {
  const group = groupOf(kind);
  return h("span", { class: `tile tint-${group?.tint ?? "grey"}` }, icon(group?.icons[kind] ?? "place"), badges);
}
