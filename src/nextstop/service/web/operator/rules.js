// The operator's rules: writing one, seeing what it does to a list, and asking why a place is in a list or not.

import { announce, fill, h, isolated } from "../shared/dom.js";
import { actionButton, complaint, nameOf } from "./editor/pieces.js";
import { calendarDay, several } from "./format.js";
import { badge, confirming, empty, section } from "./parts.js";

const ACTIONS = { promote: "Promote", demote: "Demote", leave_out: "Leave out" };
const RELATIONS = { "=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most", ">": "is over", "<": "is under", "": "is set" };
const BLANK = { name: "", action: "promote", where: ["category="] };
const LISTED = 8;
const USUAL_REACH_KM = 3;
let rowsMade = 0;

const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);
const input = (attributes) => h("input", { class: "input", dir: "auto", ...attributes });
const select = (choices, chosen, attributes) =>
  h("select", { class: "input", ...attributes }, choices.map(([value, words]) => h("option", { value, selected: value === chosen }, words)));

function partsOf(condition) {
  const [, name, relation = "", value] = condition.match(/^\s*([^=!<>]*?)\s*(!=|<=|>=|=|<|>|$)\s*(.*)$/s);
  return { name, relation, value };
}

export function rulesTab(api) {
  const editing = h("div", {});
  const trial = trialPart(api);
  const known = {}; // the guide's rules, its fields, and the values of some

  const edit = (rule) => fill(editing, ruleForm(api, rule, known, trial, () => shown.reload().then(() => edit(BLANK))));
  const shown = section("Rules", () => Promise.all([api.get("rules"), api.get("")]), ([answer, { categories, kinds }]) => {
    Object.assign(known, answer, { values: { category: categories.map(({ name }) => name), kind: Object.keys(kinds) } });
    if (!editing.firstChild) edit(BLANK);
    if (!answer.rules.length) return empty("No rules yet", "A rule promotes, demotes or leaves out places, in every list and plan.");
    return h("div", { class: "card padded" }, h("div", { class: "others" }, h("ul", {}, answer.rules.map(entry))));
  });

  function entry(rule) {
    const about = h("span", { class: "visually-hidden" }, " ", rule.name);
    const remove = () => confirming({
      title: "Remove this rule?", text: [isolated(rule.name), " will no longer shape lists and plans."], verb: "Remove",
      act: () => api.delete(`rules/${encodeURIComponent(rule.name)}`), done: "The rule is removed.", then: shown.reload,
    });
    return h("li", {},
      h("div", {},
        h("b", {}, isolated(rule.name)), " ", rule.in_force ? badge("In force", "good") : badge("Not today"), " ", !rule.places && badge("Covers no place", "warn"),
        h("p", { class: "note", dir: "auto" }, inWords(rule))),
      h("div", { class: "actions" },
        h("button", { class: "button", onclick: () => edit(rule).querySelector("select").focus() }, "Edit", about),
        h("button", { class: "button quiet", onclick: remove }, "Remove", about.cloneNode(true))));
  }

  return { element: h("div", { class: "columns rules-tab" }, h("div", { class: "column" }, shown.element, editing), trial.element), reload: shown.reload };
}

function inWords({ action, where, places, first_day, last_day }) {
  const conditions = where.map(partsOf).map(({ name, relation, value }) => `${name} ${RELATIONS[relation]} ${value.replaceAll("|", " or ")}`.trim());
  const dates = [first_day && ` from ${calendarDay(first_day)}`, last_day && ` until ${calendarDay(last_day)}`].filter(Boolean).join("");
  return `${ACTIONS[action]} ${several(places, "place")} where ${conditions.join(" and ")}${dates}`;
}

function ruleForm(api, rule, known, trial, saved) {
  const said = complaint();
  const name = input({ value: rule.name, maxlength: 100, readonly: Boolean(rule.name) });
  const action = select(Object.entries(ACTIONS), rule.action, { onchange: () => (reachField.hidden = action.value !== "promote") });
  const [first, last] = [rule.first_day, rule.last_day].map((value) => input({ type: "date", value }));
  const reach = input({ type: "number", min: 0.1, step: "any", value: rule.within_km ?? USUAL_REACH_KM });
  const reachField = Object.assign(field("Only to travellers within, in km", reach), { hidden: rule.action !== "promote" });
  const conditions = h("div", { class: "conditions" }, rule.where.map((each) => conditionRow(each, known)));
  const body = () => ({
    action: action.value,
    where: [...conditions.children].map((row) => row.written()),
    first_day: first.value || null,
    last_day: last.value || null,
    within_km: Number(reach.value) || undefined,
  });

  async function save() {
    if (!name.value.trim()) throw new Error("Give the rule a name.");
    if (!rule.name && known.rules.some((each) => each.name === name.value.trim())) throw new Error("Another rule has that name. Edit that one, or choose another name.");
    await api.put(`rules/${encodeURIComponent(name.value.trim())}`, body());
    announce("The rule is saved.");
    await saved();
  }

  return h("form", { class: "card padded column", "aria-label": "Rule" },
    h("h3", {}, rule.name ? "Change the rule" : "A new rule"),
    h("div", { class: "pair" }, field("Name", name), field("What it does", action)),
    h("fieldset", {}, h("legend", {}, "To places where"), conditions,
      h("p", { class: "note" }, "Put | between values of which any will do, as in Bar|Pub."),
      h("button", { type: "button", class: "button quiet", onclick: () => conditions.append(conditionRow("kind=", known)) }, "Add a condition")),
    h("div", { class: "pair" }, field("From (optional)", first), field("Until (optional)", last)),
    reachField,
    said,
    h("div", { class: "actions" },
      actionButton("Save rule", said, save, { class: "button primary", type: "submit" }),
      actionButton("Preview", said, () => trial.preview({ name: name.value.trim() || undefined, ...body() })),
      rule.name && h("button", { type: "button", class: "button quiet", onclick: saved }, "Cancel")));
}

function conditionRow(condition, { fields, values }) {
  const parts = partsOf(condition);
  const name = select([...new Set([...fields, parts.name])].map((each) => [each, each]), parts.name, { "aria-label": "Field", onchange: suggest });
  const suggestions = h("datalist", { id: `values-${++rowsMade}` });
  const value = input({ value: parts.value, list: suggestions.id, "aria-label": "Value", disabled: !parts.relation });
  const relation = select(Object.entries(RELATIONS), parts.relation, { "aria-label": "Relation", onchange: () => (value.disabled = !relation.value) });
  const row = h("div", {}, name, relation, value, suggestions, h("button", { type: "button", class: "button quiet", "aria-label": "Remove this condition", onclick: () => row.remove() }, "×"));

  function suggest() {
    fill(suggestions, (values[name.value] ?? []).map((each) => h("option", { value: each })));
  }

  function written() {
    if (relation.value && !value.value.trim()) throw new Error(`Give a value for ${name.value}, or remove that condition.`);
    return name.value + relation.value + (relation.value && value.value);
  }

  suggest();
  return Object.assign(row, { written });
}

/** The traveller whose list is tried, and what comes of it. */
function trialPart(api) {
  const [like, near, at] = [input({ maxlength: 200 }), input({ placeholder: "The centre" }), input({ type: "datetime-local" })];
  const [place, said, outcome] = [input({ maxlength: 200 }), complaint(), h("div", { "aria-live": "polite" })];
  const request = async () => ({ like: like.value || undefined, near: near.value || (await api.get("")).centre, at: at.value || null, k: LISTED });

  async function preview(rule) {
    const lists = await api.post("preview", { rule, request: await request() });
    const column = (title, list, other, lone) => h("div", {}, h("h4", {}, title),
      h("ol", { "aria-label": title }, list.map((each) =>
        h("li", {}, nameOf(each), " ", other.every(({ place_id }) => place_id !== each.place_id) && badge(...lone), h("p", { class: "note" }, each.category)))));
    const isSame = String(lists.with.map(({ place_id }) => place_id)) === String(lists.without.map(({ place_id }) => place_id));
    fill(outcome, h("div", { class: "card padded column" },
      isSame && h("p", { class: "notice" }, "The rule does not change this list. Its places may be closed or too far away."),
      h("div", { class: "pair previews" },
        column("Without the rule", lists.without, lists.with, ["Drops out", "warn"]),
        column("With the rule", lists.with, lists.without, ["Comes in", "good"]))));
    outcome.scrollIntoView({ block: "nearest" });
  }

  async function explain() {
    if (!place.value.trim()) throw new Error("Write a place's name or id first.");
    const found = await api.post("explain", { place: place.value.trim(), request: await request() });
    fill(outcome, h("div", { class: "card padded column" },
      h("h3", {}, nameOf(found), found.in_list ? ` is number ${found.rank} in this list` : " is not in this list"),
      h("ul", { class: "causes" }, found.reasons.map((reason) => h("li", { dir: "auto" }, reason)))));
  }

  const element = h("section", { class: "column", "aria-labelledby": "trial" },
    h("header", {}, h("h2", { id: "trial" }, "Try a list")),
    h("form", { class: "card padded column" },
      h("p", { class: "note" }, "A preview is of a new traveller's list. Nothing is logged."),
      field("Their wish (optional)", like),
      h("div", { class: "pair" }, field("Where: a place, or latitude, longitude", near), field("When (empty for any time)", at)),
      field("Why is this place in the list, or not?", place),
      said,
      h("div", { class: "actions" }, actionButton("Explain", said, explain, { type: "submit" }))),
    outcome);
  return { element, preview };
}
