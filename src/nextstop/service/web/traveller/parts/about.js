// What is known of a place beyond its name: photo, description, access, price, address, hours and links.
import { h, isolated } from "../../shared/dom.js";
import { t } from "../../shared/language.js";
import { dateRange, dayOfYear, fullDate, month, today, weekday } from "../clock.js";
import { api, guide } from "../data/session.js";
import { NEEDS } from "../words.js";
import { icon } from "./icons.js";

const DAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const PRICES = [t("Inexpensive"), t("Moderate prices"), t("Expensive"), t("Very expensive")];
const twoDigits = (index) => String(index + 1).padStart(2, "0");
const HOURS_WORDS = new Map([
  ...DAYS.map((day, index) => [day, weekday(`2024-01-${twoDigits(index)}`)]),
  ...MONTHS.map((name, index) => [name, month(`2024-${twoDigits(index)}-01`)]),
  ...Object.entries({
    off: t("closed"), closed: t("closed"), open: t("open"), unknown: t("not known"), PH: t("holidays"), SH: t("school holidays"),
    sunrise: t("sunrise"), dawn: t("sunrise"), sunset: t("sunset"), dusk: t("sunset"),
  }),
]);
// A date such as "2027 Nov 01", unless it is one of "Dec 24-26" or "Dec 24,26"; a comment; a word; a separator.
const HOURS_PARTS = new RegExp(String.raw`(?:(\d{4}) )?(${MONTHS.join("|")}) (0[1-9]|[12]\d|3[01])(?![:\d]|[-,]\d\d?\b)|"[^"]*"|[A-Za-z]+|-|,(?! )`, "g");

const home = () => new URL(api.url("places"), location);

export function about(place) {
  const { description, address, phone, opening_hours: hours } = place;
  const photo = place.image && URL.canParse(place.image, home()) && new URL(place.image, home());
  // A picture from another site would tell that site what the traveller looks at, so it is only linked to.
  const isOurs = photo?.origin === location.origin;
  const labels = labelsOf(place);
  return [
    isOurs && h("figure", { class: "photo" }, h("img", { src: photo, alt: "", loading: "lazy" }), place.image_credit && h("figcaption", { dir: "auto" }, place.image_credit)),
    description && h("p", { class: "description", dir: "auto" }, description),
    labels.length > 0 && h("p", { class: "labels" }, labels.map((label) => h("span", {}, label))),
    address && h("p", { class: "small-print" }, icon("place"), isolated(address)),
    hours && h("p", { class: "small-print" }, icon("clock"), h("span", { class: "rules" }, hours.split(/;\s*/).map(ruleInWords))),
    h("p", { class: "links" },
      outward(place.website, t("Website")),
      !isOurs && outward(place.image, t("Photo")),
      phone && h("a", { href: `tel:${phone.split(";")[0].replace(/[^\d+]/g, "")}` }, t("Call")),
      place.listed && h("a", { href: `?${new URLSearchParams({ guide: guide.name, place: place.place_id })}`, onclick: share }, t("Link to this place"))),
  ];
}

function labelsOf(place) {
  return [
    daysOf(place),
    place.temporarily_closed && t("Closed for now"),
    place.outside_only && t("Seen from outside"),
    place.wheelchair === false && t("Limited or no wheelchair access"),
    place.free === false && t("Entry fee"),
    PRICES[place.price - 1],
    ...["free", "wheelchair", "kids", "outdoor_seating"].map((need) => place[need] && NEEDS[need]),
    ...(place.diet ?? []).map((diet) => NEEDS[diet]),
  ].filter(Boolean);
}

/** Those of an event, or of a place that has yet to open. */
function daysOf({ opening_date: first, end_date: last }) {
  if (last) return first && first <= last ? dateRange(first, last) : t("Last day: {date}", { date: fullDate(last) });
  return first > today() && t("Opens on {date}", { date: fullDate(first) });
}

function ruleInWords(rule) {
  const words = rule.replace(HOURS_PARTS, (part, year, monthName, day) => {
    if (!day) return HOURS_WORDS.get(part) ?? { "-": "–", ",": ", " }[part] ?? part;
    return (year ? fullDate : dayOfYear)(`${year ?? 2024}-${twoDigits(MONTHS.indexOf(monthName))}-${day}`);
  });
  return isolated(rule === "24/7" ? t("Open 24 hours") : words);
}

/** Sources often leave `https://` out. Any other scheme gets no link. */
function outward(written, words) {
  const href = /^[\p{L}\d-]+(\.[\p{L}\d-]+)+([/?#]|$)/u.test(written ?? "") ? `https://${written}` : written;
  return /^https?:\/\//i.test(href) && h("a", { href, target: "_blank", rel: "noreferrer" }, words, icon("out"));
}

function share(event) {
  if (!navigator.share) return;
  event.preventDefault();
  navigator.share({ url: event.currentTarget.href }).catch(() => {}); // the traveller closed the sheet
}
