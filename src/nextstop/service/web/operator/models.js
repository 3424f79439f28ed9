// The active model of each job with its validation figures, and the others that could take its place.

import { h, isolated } from "../shared/dom.js";
import { meter } from "./charts.js";
import { moment, score, several } from "./format.js";
import { badge, confirming, empty, folded, section } from "./parts.js";

const JOBS = { ranker: "Suggestions", rater: "Expected stars", router: "Routes" };
const TASKS = { discover: "New places", next: "With revisits" };
const AT_FIRST = 2;
const METRIC = "ndcg@10";

export function modelsSection(api, changed) {
  return section("Models", () => Promise.all([api.get("info"), api.get("experiments")]), ([{ models, dropped }, [latest]]) => {
    if (!models.length) return [empty("Not trained yet", "The guide suggests by fixed rules. Run ", h("code", {}, "nextstop train"), " on it, then refresh: no restart is needed."), dropped.length > 0 && h("div", { class: "card rows" }, deleted(dropped))];
    const jobs = Object.keys(JOBS).map((job) => models.filter((model) => model.job === job).toReversed());
    return h("div", { class: "card rows" }, jobs.filter((own) => own.length).map((own) => job(own, latest?.stopped === null && latest, api, changed)), dropped.length > 0 && deleted(dropped));
  });
}

const named = (model) => [isolated(model.name), ` (model ${model.id})`];
const origin = (model) => h("p", { class: "note" }, `Trained ${moment(model.trained)} on ${several(model.visits, "visit")}`);

function deleted(dropped) {
  const note = (model) => [`Deleted ${moment(model.time)}: ${model.why}.`, model.stopped_experiment && ` That ended experiment ${model.stopped_experiment}.`];
  const row = (model) => h("li", {}, h("div", {}, h("b", {}, named(model)), h("p", { class: "note" }, note(model))));
  return h("div", { class: "job" }, h("h3", { class: "eyebrow" }, "Deleted"), h("div", { class: "others" }, folded(dropped.toReversed().map(row), AT_FIRST, "earlier deletion")));
}

function job(models, running, api, changed) {
  const active = models.find((model) => model.active);
  const reach =
    running && models[0].job === "ranker"
      ? `Travellers' lists do not change yet: each visitor keeps their arm's model until you stop experiment ${running.id}.`
      : "Visitors get it within moments.";
  const other = (model) => {
    const verb = model.id < active?.id ? "Roll back" : "Activate";
    const onclick = () =>
      confirming({
        title: [verb, verb === "Roll back" && " to", " ", named(model), "?"],
        text: [active && ["It replaces ", named(active), ", which is kept, so you can come back to it. "], reach, " If there are replicas, do the same on each."],
        verb,
        act: () => api.post(`models/${model.id}/activate`),
        done: `Model ${model.id} is active.`,
        then: changed,
      });
    const button = h("button", { class: "button", onclick }, verb, h("span", { class: "visually-hidden" }, `${verb === "Roll back" ? " to" : ""} model ${model.id}`));
    return h("li", {}, h("div", {}, h("b", {}, named(model)), origin(model), served(model)), model.usable ? button : badge("Needs its old text encoder"));
  };
  return h(
    "div",
    { class: "job" },
    h("h3", { class: "eyebrow" }, JOBS[models[0].job]),
    active && [h("p", { class: "active" }, h("b", {}, named(active)), " ", badge("Active", "good")), origin(active), validation(active)],
    models.some((model) => !model.active) && h("div", { class: "others" }, folded(models.filter((model) => !model.active).map(other), AT_FIRST, "older model")),
  );
}

const checked = (model) => Object.entries(model.validation).filter(([task, { cases }]) => task in TASKS && cases);

function served(model) {
  const figures = checked(model).map(([task, found]) => `${score(found[METRIC][found.served_by])} ${TASKS[task].toLowerCase()}`);
  return figures.length > 0 && h("p", { class: "note" }, `NDCG@10: ${figures.join(", ")}`);
}

function validation(model) {
  const task = ([name, { served_by: server, cases, [METRIC]: figures }]) => {
    const ranked = Object.entries(figures).toSorted(([, one], [, other]) => other - one);
    const row = ([contender, value]) =>
      h(
        "li",
        { class: contender === server && "serves" },
        h("span", {}, contender, contender === server && h("span", { class: "visually-hidden" }, " (in use)")),
        meter(value / (ranked[0][1] || 1), contender === server ? "series-2" : "faint"),
        h("span", {}, score(value)),
      );
    return h("div", {}, h("h4", {}, TASKS[name], h("span", { class: "note" }, ` · ${several(cases, "case")}`)), h("ul", {}, ranked.map(row)));
  };
  return (
    checked(model).length > 0 && [
      h("div", { class: "validation" }, checked(model).map(task)),
      h("p", { class: "note" }, "NDCG@10 on the latest visits, held back from training. The one in bold is in use."),
    ]
  );
}
