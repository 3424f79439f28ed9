// Charts in SVG. Positions across are percentages, so a chart fits any width without being drawn again.

import { h, svg } from "../shared/dom.js";
import { compact } from "./format.js";

const HEIGHT = 128;
const share = (fraction) => `${(100 * fraction).toFixed(2)}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * Values over equal periods, as stacked bars or as lines. `series` is [{values, colour, dots}], with null for a gap,
 * and `ticks` is [[period, label]]. `point(period)` is told where the pointer is, and null when it leaves.
 */
export function timeChart({ label, series, ticks, stacked, logarithmic, point }) {
  const periods = series[0].values.length;
  const heights = stacked
    ? series[0].values.map((_, period) => sum(series.map((each) => each.values[period])))
    : series.flatMap((each) => each.values).filter(Boolean);
  const levels = logarithmic ? powersOfTen(heights) : roundLevels(Math.max(0, ...heights), stacked);
  const scaled = logarithmic ? (value) => Math.log(Math.max(value / levels[0], 1)) : (value) => value;
  const y = (value) => HEIGHT * (1 - scaled(value) / scaled(levels.at(-1)));
  const cursor = svg("rect", { class: "cursor", width: 1, height: HEIGHT, visibility: "hidden" });

  function onpointermove({ clientX, currentTarget }) {
    const box = currentTarget.getBoundingClientRect();
    const period = Math.min(periods - 1, Math.max(0, Math.floor(((clientX - box.left) / box.width) * periods)));
    cursor.setAttribute("x", period);
    cursor.removeAttribute("visibility");
    point(period);
  }

  function onpointerleave() {
    cursor.setAttribute("visibility", "hidden");
    point(null);
  }

  return h(
    "div",
    { class: "time-chart" },
    svg(
      "svg",
      { role: "img", "aria-label": label, width: "100%", height: HEIGHT, onpointermove, onpointerdown: onpointermove, onpointerleave },
      levels.map((level) => [
        svg("line", { class: level > levels[0] ? "grid" : "axis", x2: "100%", y1: y(level), y2: y(level) }),
        svg("text", { x: -8, y: y(level) + 4, "text-anchor": "end" }, compact(level)),
      ]),
      ticks.map(([period, text]) => [
        svg("line", { class: "axis", x1: share(period / periods), x2: share(period / periods), y1: HEIGHT, y2: HEIGHT + 4 }),
        svg("text", { x: share(period / periods), y: HEIGHT + 18, "text-anchor": "middle" }, text),
      ]),
      svg("svg", { viewBox: `0 0 ${periods} ${HEIGHT}`, preserveAspectRatio: "none" }, cursor, (stacked ? bars : lines)(series, y)),
    ),
  );
}

/** The last period is still under way, so its bar is pale. */
function bars(series, y) {
  return series.map(({ values, colour }, layer) =>
    values.map((value, period) => {
      const below = sum(series.slice(0, layer).map((each) => each.values[period]));
      const box = { x: period + 0.14, width: 0.72, y: y(below + value), height: y(below) - y(below + value) };
      return value > 0 && svg("rect", { class: `mark ${colour} ${period === values.length - 1 ? "pale" : ""}`, ...box });
    }),
  );
}

/** "h0" gives a value between two gaps a round dot. */
function lines(series, y) {
  return series.map(({ values, colour, dots }) => {
    const joined = (period) => !dots && values[period] != null;
    const step = (value, period) => (value == null ? "" : `${joined(period - 1) ? "L" : "M"}${period + 0.5} ${y(value)}h0`);
    const lone = (value, period) => (joined(period - 1) || joined(period + 1) ? "" : step(value, period));
    return [
      !dots && svg("path", { class: `line ${colour}`, d: values.map(step).join("") }),
      svg("path", { class: `line lone ${colour} ${dots ? "pale" : ""}`, d: values.map(lone).join("") }),
    ];
  });
}

function powersOfTen(values) {
  const powers = (values.length ? values : [1]).map(Math.log10);
  const [least, most] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  return Array.from({ length: Math.max(most - least, 1) + 1 }, (_, level) => 10 ** (least + level));
}

/** From 0 to at least `most`, in up to four round steps. */
function roundLevels(most, whole) {
  const rough = Math.max((most || 1) / 4, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, level) => level * step);
}

/** One small picture for each {value, low, high}, all on one scale. The figures are written beside them. */
export function intervalMarks(estimates, colours) {
  const ends = estimates.flatMap(({ value, low, high }) => [value, low, high]).filter((end) => end != null);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const x = (value) => share(most > least ? 0.05 + (0.9 * (value - least)) / (most - least) : 0.5);
  return estimates.map(({ value, low, high }, row) =>
    svg(
      "svg",
      { class: `interval ${colours[row]}`, "aria-hidden": true, width: "100%", height: 14 },
      svg("line", { class: "grid", x2: "100%", y1: 7, y2: 7 }),
      low != null && svg("line", { class: "range", x1: x(low), x2: x(high), y1: 7, y2: 7 }),
      value != null && svg("circle", { class: "mark", cx: x(value), cy: 7, r: 5 }),
    ),
  );
}

/** A bar that fills a fraction of its width. The figure is written beside it. */
export function meter(fraction, colour) {
  return svg("svg", { "aria-hidden": true, width: "100%", height: 8 }, svg("rect", { class: `mark ${colour}`, width: share(fraction), height: 8, rx: 3 }));
}

export function swatch(colour) {
  return h("span", { class: `swatch ${colour}` });
}
