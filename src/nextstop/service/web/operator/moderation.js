// The operator's say in what reaches other travellers: anonymous text, bursts of feedback, and columns.

import { announce, fill, h, isolated } from "../shared/dom.js";
import { moment, several } from "./format.js";
import { confirming, empty, folded, section } from "./parts.js";

const AT_FIRST = 5;
const MOST_SHOWN = 200;
const MINUTE_MS = 60_000;

export function moderationTab(api) {
  const reload = () => Promise.all(sections.map((each) => each.reload()));
  const sections = [textsSection(api), burstsSection(api, reload), columnsSection(api)];
  const [texts, ...others] = sections.map((each) => each.element);
  return { element: [texts, h("div", { class: "columns" }, others)], reload };
}

/** A button that does something at once, and says why if that fails. */
function action(label, about, act, said) {
  async function onclick({ currentTarget: button }) {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await act().catch((error) => fill(said, error.message));
    button.ariaDisabled = null;
  }
  return h("button", { class: "button", onclick }, label, h("span", { class: "visually-hidden" }, " ", about));
}

const complaint = () => h("p", { class: "complaint", role: "alert" });

function textsSection(api) {
  const shown = section("Text to approve", () => Promise.all([api.get("texts"), api.get("texts", { state: "approved" })]), ([waiting, approved]) => {
    const said = complaint();
    const decide = (verb, done, text) => () => api.post(`texts/${verb}`, { ids: [text.id] }).then(() => announce(done)).then(shown.reload);
    const entry = (...choices) => (text) => {
      const place = isolated(text.name ?? text.place_id);
      return h(
        "li",
        {},
        h("div", {}, h("b", {}, place), h("p", { dir: "auto" }, text.text), h("p", { class: "note" }, text.rating && `${text.rating} of 5 · `, moment(text.time))),
        h("div", { class: "actions" }, choices.map(([label, verb, done]) => action(label, ["the text about ", place.cloneNode(true)], decide(verb, done, text), said))),
      );
    };
    const earlier = approved.length > 0 && h("div", { class: "others" }, folded(approved.slice(0, MOST_SHOWN).map(entry(["Withdraw", "reject", "The text is private again."])), 0, "approved text"));
    if (!waiting.length && !earlier) return empty("Nothing waits", "What anonymous travellers write shows here. It counts for nobody else until you approve it.");
    const entries = waiting.slice(0, MOST_SHOWN).map(entry(["Approve", "approve", "The text is approved."], ["Reject", "reject", "The text stays private."]));
    return h(
      "div",
      { class: "card" },
      h("div", { class: "padded" }, h("h3", { class: "eyebrow" }, `${several(waiting.length, "text")} waiting`), said, h("div", { class: "others" }, folded(entries, AT_FIRST, "older text")), earlier),
      h("footer", { class: "note" }, "An approved text can match other travellers' wishes, once its visit has counted in a group of ten."),
    );
  });
  return shown;
}

const extent = ({ events, visitors, voices }) => `${several(events, "event")} of ${several(visitors, "visitor")}, who count as ${several(voices, "voice")}`;

function burstsSection(api, changed) {
  return section("Bursts of feedback", () => api.get("discarded"), (bursts) => {
    const said = complaint();
    const entry = (burst) =>
      h(
        "li",
        {},
        h("div", {}, h("b", {}, `${moment(burst.since)} to ${moment(burst.until)}`), h("p", { class: "note" }, extent(burst), burst.place_id && [", about ", isolated(burst.place_id)])),
        action("Restore", `burst ${burst.id}`, () => api.delete(`discarded/${burst.id}`).then(() => announce("It counts again.")).then(changed), said),
      );
    return h(
      "div",
      { class: "card rows" },
      discarder(api, changed),
      bursts.length > 0 && h("div", {}, h("h3", { class: "eyebrow" }, "Discarded"), said, h("div", { class: "others" }, folded(bursts.map(entry), AT_FIRST, "earlier burst"))),
    );
  });
}

function discarder(api, changed) {
  const input = (attributes) => h("input", { class: "input", ...attributes });
  const [since, until, place] = [input({ type: "datetime-local", required: true }), input({ type: "datetime-local" }), input({ maxlength: 200 })];
  const [named, said] = [h("input", { type: "checkbox" }), complaint()];
  const field = (name, control) => h("label", { class: "field" }, h("span", {}, name), control);
  const instant = ({ value }, later = 0) => (value ? new Date(Date.parse(value) + later).toISOString() : undefined);

  async function onsubmit(event) {
    event.preventDefault();
    fill(said);
    const burst = { since: instant(since), until: instant(until, MINUTE_MS), place: place.value.trim() || undefined, named: named.checked };
    const found = await api.post("discarded", { ...burst, dry_run: true }).catch((error) => void fill(said, error.message));
    if (!found) return;
    if (!found.events) return fill(said, "No such feedback arrived between those times.");
    confirming({
      title: "Discard this feedback?",
      text: `${extent(found)}. It stops counting in stars, lists, live updates and the figures. Each visitor keeps their own history, and you can restore it.`,
      verb: "Discard",
      act: () => api.post("discarded", burst),
      done: "The feedback is discarded.",
      then: changed,
    });
  }

  return h(
    "form",
    { class: "starter", onsubmit },
    h("p", { class: "muted" }, "If someone has flooded the guide, say when the feedback arrived. You see how much it is before anything changes."),
    h("div", { class: "arm-choices" }, field("From", since), field("Until (now if empty)", until), field("Only about this place", place)),
    h("label", { class: "tick" }, named, "Also visitors who are not anonymous"),
    said,
    h("div", { class: "actions" }, h("button", { class: "button" }, "Discard…")),
  );
}

function columnsSection(api) {
  const shown = section("Public columns", () => api.get("columns"), (columns) => {
    const names = [...columns.public, ...columns.private].toSorted();
    if (!names.length) return empty("No extra columns", "A column of your own in a file of places would show here. Travellers get it only if you make it public.");

    const said = complaint();
    async function onsubmit(event) {
      event.preventDefault();
      const ticked = new FormData(event.target).getAll("public");
      try {
        await api.post("columns", { public: ticked, private: names.filter((name) => !ticked.includes(name)) });
      } catch (error) {
        return fill(said, error.message);
      }
      announce("The public columns are saved.");
      shown.reload();
    }

    const tick = (name) => h("label", { class: "tick" }, h("input", { type: "checkbox", name: "public", value: name, checked: columns.public.includes(name) }), isolated(name));
    return h(
      "form",
      { class: "card padded starter", onsubmit },
      h("p", { class: "muted" }, "Anyone can read a ticked column, beside a place's name, hours and other fields for travellers. The rest need your key."),
      h("div", { class: "ticks" }, names.map(tick)),
      said,
      h("div", { class: "actions" }, h("button", { class: "button" }, "Save columns")),
    );
  });
  return shown;
}
