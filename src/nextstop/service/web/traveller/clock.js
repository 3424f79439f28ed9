// Times at the destination, as ISO 8601 text. The device's own zone plays no part.
import { locale, t } from "../shared/language.js";
import { guide } from "./data/session.js";

const DAY_MS = 86_400_000;

/** The destination's clock, as in 2027-04-03T14:05. */
export function now() {
  // Swedish writes dates as ISO 8601 does.
  return new Date().toLocaleString("sv", { timeZone: guide.timezone }).replace(" ", "T").slice(0, 16);
}

const dateOf = (iso) => iso.slice(0, 10);
export const hourOf = (iso) => Number(iso.slice(11, 13));
export const today = () => dateOf(now());
export const tomorrow = () => dateOf(new Date(wall(today()) + DAY_MS).toISOString());
export const minutesBetween = (from, to) => Math.round((wall(to) - wall(from)) / 60_000);

export const clockTime = formatter({ timeStyle: "short" });
export const shortDate = formatter({ weekday: "short", day: "numeric", month: "short" });
export const longDate = formatter({ weekday: "long", day: "numeric", month: "long" });

export const weekday = formatter({ weekday: "short" });
export const month = formatter({ month: "short" });
export const dayOfYear = formatter({ day: "numeric", month: "short" });
export const fullDate = formatter({ dateStyle: "medium" });
export const dateRange = (first, last) => new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" }).formatRange(wall(first), wall(last));

export function dayName(iso) {
  return { [today()]: t("Today"), [tomorrow()]: t("Tomorrow") }[dateOf(iso)] ?? shortDate(iso);
}

/** What the clock on the wall reads, taken as if it were UTC. */
function wall(iso) {
  return Date.parse(`${dateOf(iso)}T${iso.slice(11, 16) || "00:00"}Z`);
}

function formatter(options) {
  const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
  return (iso) => format.format(wall(iso));
}
