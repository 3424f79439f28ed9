// Traffic, feedback, latency and reward over time.

import { fill, h } from "../shared/dom.js";
import { sum, swatch, timeChart } from "./charts.js";
import { CLOCK, count, DAY, decimals, millis, moment } from "./format.js";
import { empty, expiry, section, table } from "./parts.js";

const NEIGHBOURS = 3; // periods on each side of a running mean
const FEWEST_LISTS = 10; // in a running mean

// An axis is labelled wherever `block` of a period's start changes.
const SPANS = [
  { name: "Hour", hours: 1, words: "hour", tick: CLOCK, block: (time) => Math.floor(time.getMinutes() / 15) },
  { name: "Day", hours: 24, words: "24 hours", tick: CLOCK, block: (time) => Math.floor(time.getHours() / 6) },
  { name: "Week", hours: 168, words: "7 days", tick: { weekday: "short" }, block: (time) => time.getDay() },
  { name: "Month", hours: 720, words: "30 days", tick: DAY, block: (time) => Math.floor(time / (7 * 86_400_000)) },
];

// A series is [its key in a period, its name, its colour].
const FEEDBACK = [
  ["visits", "Visits", "series-3"],
  ["bookings", "Bookings", "series-1"],
  ["saves", "Saves", "series-4"],
  ["clicks", "Clicks", "series-2"],
  ["views", "Views", "faint"],
  ["dismissals", "Dismissals", "neutral"],
];
const IF_ANY = ["bookings", "saves", "views"]; // the traveller's page sends none of these
const CHARTS = [
  { title: "Traffic", stacked: true, format: count, series: [["lists", "Lists shown", "series-2"]] },
  {
    title: "Feedback",
    stacked: true,
    format: count,
    series: FEEDBACK,
  },
  { title: "Latency", logarithmic: true, format: millis, series: [["median_ms", "Median", "series-2"], ["p99_ms", "99th percentile", "series-1"]] },
  { title: "Reward", trend: true, format: decimals(2), series: [["reward", "Stars per list", "series-3"]] },
];

export function activitySection(api) {
  let span = SPANS[1];
  const choice = (each) => {
    const onchange = () => {
      span = each;
      shown.reload();
    };
    return h("label", {}, h("input", { type: "radio", name: "span", checked: each === span, onchange }), h("span", {}, each.name));
  };
  const shown = section(
    "Activity",
    () => api.get("activity", { hours: span.hours }),
    (activity) => draw(activity, span),
    h("div", { class: "segments", role: "radiogroup", "aria-label": "Time shown" }, SPANS.map(choice)),
  );
  return shown;
}

function draw({ periods, total, expired_before }, span) {
  if (!(total.lists || FEEDBACK.some(([key]) => total[key]))) {
    return empty(`Nothing in the last ${span.words}`, "Choose a longer time, or open the traveller's page and ask for a list: it shows here when you refresh.");
  }
  const blocks = periods.map(({ time }) => span.block(new Date(time)));
  const ticks = periods.flatMap(({ time }, at) => (at && blocks[at] !== blocks[at - 1] ? [[at, moment(time, span.tick)]] : []));
  const charts = CHARTS.map((chart) => ({ ...chart, series: chart.series.filter(([key]) => total[key] || !IF_ANY.includes(key)) }));
  const columns = charts.flatMap(({ series, format }) => series.map(([key, name]) => ({ key, name, format })));
  const rows = periods.toReversed().map((period) => [moment(period.time), ...columns.map(({ key, format }) => format(period[key]))]);
  return [
    expiry(expired_before),
    h("div", { class: "charts" }, charts.map((chart) => card(chart, periods, total, ticks, `Last ${span.words}`))),
    h("details", {}, h("summary", {}, "These figures as a table"), h("div", { class: "card" }, table("Activity by period", ["From", ...columns.map(({ name }) => name)], rows))),
  ];
}

/** The figures above a chart are its legend. They show the whole span, or the period under the pointer. */
function card({ title, series, format, stacked, logarithmic, trend }, periods, total, ticks, whole) {
  const [when, figures] = [h("span", { class: "note" }), h("dl", { class: "figures" })];

  function point(at) {
    fill(when, at === null ? [whole, logarithmic && " · log scale", trend && " · with running mean"] : `From ${moment(periods[at].time)}`);
    const figure = ([key, name, colour]) => h("div", {}, h("dt", {}, swatch(colour), name), h("dd", {}, format((periods[at] ?? total)[key])));
    fill(figures, series.map(figure));
  }

  point(null);
  const range = ([key, name]) => {
    const known = periods.map((period) => period[key]).filter((value) => value != null);
    return known.length ? `${name}: from ${format(Math.min(...known))} to ${format(Math.max(...known))} a period.` : `${name}: none.`;
  };
  const label = `${title} over time. ${series.map(range).join(" ")}`;
  const drawn = series.map(([key, , colour]) => ({ colour, dots: trend, values: periods.map((period) => period[key]) }));
  if (trend) drawn.push({ colour: drawn[0].colour, values: runningMean(periods, series[0][0]) });
  return h("div", { class: "card padded" }, h("header", {}, h("h3", {}, title), when), figures, timeChart({ label, series: drawn, ticks, stacked, logarithmic, point }));
}

/** Weighted by lists, so that a quiet period does not swing it. */
function runningMean(periods, key) {
  const [first, last] = [periods.findIndex((period) => period.lists), periods.findLastIndex((period) => period.lists)];
  return periods.map((_, at) => {
    const near = periods.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1);
    const lists = sum(near.map((period) => period.lists));
    return lists >= FEWEST_LISTS && at >= first && at <= last ? sum(near.map((period) => period[key] * period.lists)) / lists : null;
  });
}
