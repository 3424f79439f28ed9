// What the learner made of feedback, round by round, and taking the live update back.

import { h } from "../shared/dom.js";
import { moment, score, several } from "./format.js";
import { badge, confirming, empty, folded, section } from "./parts.js";

const AT_FIRST = 5;
const VERDICTS = { accepted: ["Accepted"], rejected: ["Rejected", "warn"], "rolled back": ["Rolled back", "bad"], discarded: ["Read discarded feedback", "bad"] };

export function updatesSection(api) {
  const shown = section("Live updates", () => api.get("updates"), (all) => {
    const updates = all.filter(({ verdict }) => verdict in VERDICTS);
    if (!updates.length) return empty("No updates yet", "The active ranker learns once enough visitors have clicked and rated. Each round shows here with its verdict.");
    const live = updates.find((update) => update.live);
    const pause = all.find((update) => update.paused_until)?.paused_until;
    const rest = updates.filter((update) => update !== live).map((update) => h("li", { class: "update" }, described(update, badge(...VERDICTS[update.verdict]))));
    return h(
      "div",
      { class: "card rows" },
      pause && h("div", {}, h("p", { class: "notice" }, `After the rollback, learning is paused until ${moment(pause)}. `, h("code", {}, "nextstop learn"), " ends the pause.")),
      h("div", {}, h("h3", { class: "eyebrow" }, "In use"), live ? inUse(live, api, shown.reload) : h("p", { class: "active muted" }, "None: the ranker answers as it was trained.")),
      rest.length > 0 && h("div", {}, h("h3", { class: "eyebrow" }, "Other rounds"), folded(rest, AT_FIRST, "earlier round")),
      h("footer", { class: "note" }, "Changes on feedback that was held back from the round. An update goes live once learning has beaten the trained ranker, if its fit (log-likelihood) does not fall and its NDCG@10 does not clearly fall."),
    );
  });
  return shown;
}

function described(update, verdict) {
  const change = (name, before, after) => h("div", {}, h("dt", {}, name), h("dd", {}, score.signed(after - before)));
  return [
    h("div", {}, h("p", {}, h("b", {}, `Update ${update.id}`), " ", verdict), h("p", { class: "note" }, `${update.model ? `Model ${update.model}` : "No stored model"} · ${moment(update.time)} · ${several(update.visitors, "visitor")}`)),
    h("dl", {}, change("Fit", update.fit_before, update.fit_after), change("NDCG", update.before, update.after)),
  ];
}

function inUse(update, api, reload) {
  const act = () =>
    api.post(`updates/rollback?update=${update.id}`).catch((error) => {
      reload();
      throw error;
    });
  const onclick = () =>
    confirming({
      title: `Roll back update ${update.id}?`,
      text: "The ranker goes back to how it was before this update, on every replica, and learning pauses for a day.",
      verb: "Roll back",
      act,
      done: `Update ${update.id} is rolled back.`,
      then: reload,
    });
  const button = h("button", { class: "button", onclick }, `Roll back update ${update.id}`);
  return [h("div", { class: "update live" }, described(update, badge("Live", "good"))), button];
}
