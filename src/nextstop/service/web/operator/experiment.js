// Each experiment's results, and starting and stopping one.

import { announce, fill, h, isolated } from "../shared/dom.js";
import { intervalMarks, swatch } from "./charts.js";
import { decimals, moment, score, several } from "./format.js";
import { badge, confirming, expiry, failure, section } from "./parts.js";

const LIVE = "live";
const RULES = ["blend", "popular", "nearest", "markov", "habit"];
const MOST_ARMS = 4;
const COLOURS = ["series-2", "series-1", "series-3", "series-4"];

// `better` is the sign of a welcome difference, and `words` name a difference above and below zero.
const METRICS = {
  click_rate: { name: () => "Click rate", about: "Lists with a place chosen", format: decimals(1, "%", 100), signed: decimals(1, " points", 100).signed },
  ave_rating: { name: (k) => `Ave-Rating@${k}`, about: "Stars of the choices; 0 for none", format: decimals(2) },
  mrr: { name: (k) => `MRR@${k}`, about: "How high the first choice stood", format: score },
  distance_km: { name: () => "Mean distance", about: "To the places listed", format: decimals(2, " km"), better: -1, words: ["farther", "nearer"] },
};

export function experimentSection(api) {
  const shown = section(
    "Experiment",
    () => Promise.all([api.get("experiment"), api.get("info"), api.get("experiments")]),
    ([report, info, all]) => [
      report && results(report, api, shown.reload),
      (!report || report.stopped) && starter(report, info, api, shown.reload),
      all.filter(({ id }) => id < report?.id).map((each) => earlier(each, api)),
    ],
  );
  return shown;
}

const letter = (arm) => "ABCD"[arm];
const armName = ({ name, model }) => (model === null ? (name === LIVE ? "Learning live" : `${name} (rule)`) : `${name === LIVE ? "Learning live" : name} (model ${model})`);

/** Its results are fetched when it is opened. */
function earlier({ id, started, stopped, arms }, api) {
  const body = h("div", {});

  async function load() {
    fill(body, h("p", { class: "card state" }, "Loading…"));
    fill(body, await api.get("experiment", { experiment: id }).then((report) => results(report), (error) => failure(error, load)));
  }

  const summary = h("summary", {}, `Experiment ${id}, ${moment(started)} to ${moment(stopped)}: `, isolated(arms.map(armName).join(" against ")));
  return h("details", { class: "earlier", ontoggle: ({ target }) => target.open && load() }, summary, body);
}

function results({ id, started, stopped, k, arms, expired_before }, api, reload) {
  const stop = () =>
    confirming({
      title: `Stop experiment ${id}?`,
      text: "Every visitor goes back to the active model. You can still see the results, but it cannot be resumed.",
      verb: "Stop experiment",
      act: () => api.delete(`experiment?experiment=${id}`),
      done: "The experiment is stopped.",
      then: reload,
    });
  const described = (arm, at) =>
    h(
      "li",
      {},
      h("span", { class: `letter ${COLOURS[at]}` }, letter(at)),
      h("div", {}, h("b", {}, isolated(armName(arm))), h("p", { class: "note" }, ["visitor", "list", "choice"].map((noun) => several(arm[`${noun}s`], noun)).join(" · "))),
    );
  const missing = stopped ? [] : arms.filter((arm) => !arm.available);
  return h(
    "div",
    { class: "card experiment" },
    h(
      "header",
      {},
      h(
        "div",
        {},
        h("h3", {}, `Experiment ${id} `, stopped ? badge("Stopped") : badge("Running", "good")),
        h("p", { class: "note" }, stopped ? `${moment(started)} to ${moment(stopped)}` : `Since ${moment(started)}`),
      ),
      !stopped && h("button", { class: "button", onclick: stop }, "Stop experiment"),
    ),
    missing.map((arm) => h("p", { class: "notice" }, "This server lacks ", isolated(armName(arm)), ", so it gives every visitor the active model. Restore the model, or stop the experiment.")),
    expiry(expired_before),
    h("ul", { class: "arms" }, arms.map(described)),
    arms.some((arm) => arm.lists)
      ? [
          h("div", { class: "metrics" }, Object.entries(METRICS).map(([key, metric]) => compared(key, metric, arms, k))),
          h("footer", { class: "note" }, "Ranges are 95% intervals that hold however often you look. Each visitor counts once, however many lists they ask for, and so do the anonymous sessions of one address. A choice without a rating counts as 3 stars; a place that was then dismissed is no choice."),
        ]
      : h("footer", { class: "muted" }, expired_before ? "None of its lists is left." : stopped ? "No list was shown while it ran." : "No lists yet. Results show here once visitors ask for suggestions; refresh to see them."),
  );
}

function compared(key, metric, arms, k) {
  const estimates = arms.map((arm) => arm.metrics[key]);
  const marks = intervalMarks(estimates, COLOURS);
  const row = ({ value, low, high }, at) =>
    h(
      "li",
      {},
      h("span", { class: "which" }, swatch(COLOURS[at]), letter(at)),
      h("b", {}, metric.format(value)),
      h("span", { class: "note" }, low !== null && metric.format.range(low, high)),
      marks[at],
    );
  return h(
    "div",
    { class: "metric" },
    h("h4", {}, metric.name(k)),
    h("p", { class: "note" }, metric.about),
    h("ul", {}, estimates.map(row)),
    arms.map((arm, at) => at > 0 && difference(arm.difference[key], metric, letter(at))),
  );
}

function difference({ value, low, high }, { format, signed = format.signed, better = 1, words = ["better", "worse"] }, arm) {
  const sign = low > 0 ? 1 : high < 0 ? -1 : 0;
  const verdict = sign
    ? badge(`${arm} is ${words[sign > 0 ? 0 : 1]}`, sign === better ? "good" : "bad")
    : badge(value === null ? "Nothing to compare" : low === null ? "Too few visitors" : "No clear difference");
  const figures = [h("span", {}, `${arm} − A `, h("b", {}, signed(value))), low !== null && h("span", {}, signed.range(low, high))];
  return h("div", { class: "difference" }, verdict, value !== null && h("p", { class: "note" }, figures));
}

function starter(last, info, api, reload) {
  const trained = info.models.filter((model) => model.job === "ranker" && model.usable).toReversed();
  const choices = [
    [LIVE, armName({ name: LIVE, model: trained.find((model) => model.active)?.id ?? null })],
    ...trained.map(({ id, name }) => [String(id), armName({ name, model: id })]),
    ...RULES.map((name) => [name, armName({ name, model: null })]),
  ];
  const challenger = String(trained.find((model) => !model.active)?.id ?? RULES[0]);
  const [fields, said] = [h("div", { class: "arm-choices" }), h("p", { class: "complaint", role: "alert" })];

  function addArm(chosen) {
    const select = h("select", { class: "input" }, choices.map(([value, name]) => h("option", { value, selected: value === chosen }, name)));
    fields.append(h("label", { class: "field" }, h("span", {}, `Arm ${letter(fields.children.length)}`), select));
    return select;
  }

  function another({ currentTarget: button }) {
    addArm().prepend(h("option", { value: "", selected: true }, "None"));
    fields.lastChild.lastChild.focus();
    button.hidden = fields.children.length === MOST_ARMS;
  }

  async function start(event) {
    event.preventDefault();
    try {
      await api.put("experiment", { models: [...fields.querySelectorAll("select")].map(({ value }) => value).filter(Boolean) });
    } catch (error) {
      return fill(said, error.message);
    }
    announce("The experiment is running.");
    reload();
  }

  [LIVE, challenger].forEach((chosen) => addArm(chosen));
  return h(
    "form",
    { class: "card padded starter", onsubmit: start },
    h("div", {}, h("h3", {}, last ? "Start another" : "No experiment yet"), h("p", { class: "muted" }, "Split visitors evenly between rankers, and see which they prefer. Each visitor stays in one arm.")),
    fields,
    said,
    h("div", { class: "actions" }, h("button", { class: "button primary" }, "Start experiment"), h("button", { class: "button", type: "button", onclick: another }, "Add an arm")),
  );
}
