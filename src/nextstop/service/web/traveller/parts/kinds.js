// How each of the planner's kinds of place is drawn, and the groups in which they are offered.
import { h } from "../../shared/dom.js";
import { guide } from "../data/session.js";
import { icon } from "./icons.js";

const GROUPS = [
  {
    label: "Sights",
    tint: "teal",
    icons: {
      sight: "camera", castle: "castle", worship: "dome", viewpoint: "view", square: "square", monument: "monument",
      venue: "ticket", zoo: "ticket", "theme park": "ticket",
    },
  },
  { label: "Museums", tint: "violet", icons: { museum: "museum", gallery: "frame" } },
  { label: "Eat", tint: "red", icons: { restaurant: "fork", "fast food": "fork" } },
  { label: "Coffee", tint: "amber", icons: { café: "cup" } },
  { label: "Parks", tint: "green", icons: { park: "tree", nature: "tree" } },
  { label: "Drinks", tint: "pink", icons: { bar: "bar" } },
  { label: "Shops", tint: "blue", icons: { mall: "shop", market: "shop", shop: "shop" } },
];

const kindOf = (category) => guide.categories.find(({ name }) => name === category)?.kind;
const groupOf = (kind) => GROUPS.find(({ icons }) => kind in icons);
const categoriesIn = (group) => guide.categories.filter(({ kind }) => kind in group.icons).map(({ name }) => name);

/** The groups that this guide has places in. */
export function groups() {
  const offered = (group) => ({ ...group, icon: Object.values(group.icons)[0], categories: categoriesIn(group) });
  return GROUPS.map(offered).filter(({ categories }) => categories.length);
}

export function categoriesLike(category) {
  const group = groupOf(kindOf(category));
  return group && categoriesIn(group);
}

/** Whether it is a place with a door, whose hours are worth checking. */
export const hasDoor = (category) => !["park", "nature", "viewpoint", "square", "monument"].includes(kindOf(category));

/** A tinted square with the category's icon. */
export function tile(category, ...badges) {
  const kind = kindOf(category);
  const group = groupOf(kind);
  return h("span", { class: `tile tint-${group?.tint ?? "grey"}` }, icon(group?.icons[kind] ?? "place"), badges);
}
