// The way to a stop: walks, and rides with their line, direction, stops and times.
import { h, isolated } from "../../shared/dom.js";
import { t, tn } from "../../shared/language.js";
import { clockTime } from "../clock.js";
import { icon } from "../parts/icons.js";
import { duration, MODES } from "../words.js";

const VEHICLES = {
  bus: [t("Bus"), "transit"],
  trolleybus: [t("Trolleybus"), "transit"],
  coach: [t("Coach"), "transit"],
  taxi: [t("Shared taxi"), "drive"],
  tram: [t("Tram"), "rail"],
  metro: [t("Metro"), "rail"],
  train: [t("Train"), "rail"],
  monorail: [t("Monorail"), "rail"],
  funicular: [t("Funicular"), "rail"],
  cable_car: [t("Cable car"), "rail"],
  ferry: [t("Ferry"), "boat"],
  plane: [t("Flight"), "ticket"],
};

/** Rows for the timetable's grid. */
export function legsView(legs) {
  const rides = legs.some((leg) => leg.trip_id);
  return legs.map((leg, position) => (leg.trip_id ? rideRow(leg) : streetRow(leg, rides && position === 0)));
}

/** Minutes under way, without the waits. */
export const minutesOf = (legs) => legs.reduce((sum, leg) => sum + Math.ceil((Date.parse(leg.arrive) - Date.parse(leg.depart)) / 60_000), 0);

/** The walk to a ride says when to leave, since the ride will not wait. */
function streetRow(leg, isTimed) {
  const time = duration(minutesOf([leg]));
  return h("p", { class: "leg" },
    icon(leg.mode),
    leg.estimated ? t("about {time}", { time }) : time,
    h("span", { class: "visually-hidden" }, " ", MODES[leg.mode].by),
    leg.by_ferry && h("span", { class: "aside" }, t("with a ferry")),
    isTimed && h("span", { class: "aside" }, t("leave at {time}", { time: clockTime(leg.depart) })));
}

function rideRow(leg) {
  const [vehicle, drawing] = VEHICLES[leg.mode];
  const facts = [
    tn("{count} stop", "{count} stops", leg.stops),
    leg.platform && t("platform {platform}", { platform: leg.platform }),
    leg.every_minutes && t("every {time}", { time: duration(leg.every_minutes) }),
  ];
  const call = (moment, stop) => h("p", { class: "call" }, h("time", { datetime: moment }, clockTime(moment)), " ", isolated(stop));
  const row = h("div", { class: "ride" },
    h("p", { class: "direction" },
      h("span", { class: "line" }, icon(drawing), h("span", { class: "visually-hidden" }, vehicle, " "), isolated(leg.line)),
      " ",
      h("span", {}, t("towards {headsign}", { headsign: isolated(leg.headsign) }))),
    call(leg.depart, leg.from),
    call(leg.arrive, leg.to),
    h("p", { class: "facts" },
      facts.filter(Boolean).map((fact) => h("span", {}, fact)),
      leg.assumed && h("span", { class: "unsure" }, t("Times not confirmed"))));
  if (leg.colour) {
    row.style.setProperty("--line", leg.colour);
    row.style.setProperty("--on-line", legibleOn(leg.colour, leg.text_colour));
  }
  return row;
}

/** The feed's own text colour if it can be read, and else black or white. */
function legibleOn(ground, wanted) {
  const contrast = (ink) => Math.max(luminance(ink), luminance(ground)) / Math.min(luminance(ink), luminance(ground));
  return [wanted, "#ffffff"].find((ink) => ink && contrast(ink) >= 4.5) ?? "#000000";
}

/** Relative luminance as WCAG defines it, with its allowance for flare. */
function luminance(colour) {
  const linear = (share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = [1, 3, 5].map((at) => linear(parseInt(colour.slice(at, at + 2), 16) / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
}
