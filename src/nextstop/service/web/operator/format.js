// Numbers and times, in the browser's language. What is not known shows as a dash.

/** A function from a number to its text, with `.range(low, high)`, and `.signed` for a difference. */
function numbers(options, unit = "", scale = 1) {
  const formats = ["auto", "exceptZero"].map((signDisplay) => new Intl.NumberFormat(undefined, { ...options, signDisplay }));
  const using = (format) => {
    const bare = (value) => format.format(value * scale).replace("-", "−");
    const written = (value) => (value == null ? "–" : bare(value) + unit);
    return Object.assign(written, { range: (low, high) => `${bare(low)} to ${bare(high)}` });
  };
  return Object.assign(using(formats[0]), { signed: using(formats[1]) });
}

export const decimals = (digits, ...rest) => numbers({ minimumFractionDigits: digits, maximumFractionDigits: digits }, ...rest);
export const count = decimals(0);
export const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
export const score = decimals(3);
export const millis = numbers({ maximumSignificantDigits: 2 }, " ms");
export const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const CLOCK = { hour: "2-digit", minute: "2-digit" };
export const DAY = { day: "numeric", month: "short" };

/** An ISO time, in the browser's time zone. */
export function moment(iso, options = { ...DAY, ...CLOCK }) {
  return new Date(iso).toLocaleString(undefined, options);
}

export function calendarDay(iso) {
  return moment(iso, { ...DAY, year: "numeric", timeZone: "UTC" });
}
