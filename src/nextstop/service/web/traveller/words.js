// Numbers and names as they are said to a traveller.
import { shortened } from "../shared/dom.js";
import { language, locale, t } from "../shared/language.js";

const LONGEST_NAME = 100; // a longer one would push the buttons off a phone's screen

/** A guide is named after its folder: "new-york" is New York, and "nyc" is NYC. */
export function titleOf(name) {
  const word = (text) => (/^[^aeiou]{2,3}$/i.test(text) ? text.toUpperCase() : capitalised(text));
  return name.split(/[-_ ]+/).map(word).join(" ");
}

export const capitalised = (text) => text.replace(/^./u, (first) => first.toUpperCase());

const READS_LATIN = new Intl.Locale(language).maximize().script === "Latn";

/** Without one in their language, readers of Latin script get the English name in place of one such as 金閣寺. */
const translatedName = ({ name, names }) => names?.[language] ?? (READS_LATIN && !/[a-z]/i.test(name ?? "") ? names?.en : null);
export const nameOf = (place) => shortened(translatedName(place) ?? place.name ?? sortOf(place) ?? t("Unnamed place"), LONGEST_NAME);

/** What its signs say, where that is not the reader's name for it. */
export function localNameOf(place) {
  const local = place.local_name ?? place.name;
  return local && shortened(local, LONGEST_NAME) !== nameOf(place) ? shortened(local, LONGEST_NAME) : null;
}

/** A category is the source's own word, mostly English, so other languages get the kind. */
export const sortOf = (place) => (language === "en" ? place.category ?? KINDS[place.kind] : KINDS[place.kind] ?? place.category);

const measured = (value, unit, digits = 0) => value.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: digits });

export function duration(total) {
  const [hours, minutes] = [Math.floor(total / 60), total % 60];
  if (!hours) return t("{minutes} min", { minutes });
  return minutes ? t("{hours} h {minutes} min", { hours, minutes }) : t("{hours} h", { hours });
}

export function distance(km) {
  if (locale === "en-US") return km < 0.16 ? measured(Math.max(50, Math.round(km * 65.6) * 50), "foot") : measured(km / 1.609344, "mile", km < 16 ? 1 : 0);
  return km < 0.995 ? measured(Math.max(10, Math.round(km * 100) * 10), "meter") : measured(km, "kilometer", km < 10 ? 1 : 0);
}

export const KINDS = {
  sight: t("Sight"), museum: t("Museum"), gallery: t("Gallery"), castle: t("Castle or palace"), worship: t("Place of worship"),
  monument: t("Monument"), square: t("Square"), viewpoint: t("Viewpoint"), park: t("Park"), nature: t("Nature"), zoo: t("Zoo"),
  "theme park": t("Theme park"), venue: t("Venue"), market: t("Market"), mall: t("Shopping centre"), restaurant: t("Restaurant"),
  "fast food": t("Quick meal"), café: t("Café"), bar: t("Bar"), leisure: t("Leisure"), shop: t("Shop"), lodging: t("Lodging"),
  transport: t("Transport"), office: t("Office"), errand: t("Service"),
};

export const NEEDS = {
  wheelchair: t("Wheelchair access"), kids: t("Good for children"), free: t("Free entry"), cheap: t("Inexpensive"), indoor: t("Indoors"),
  outdoor_seating: t("Outdoor seating"), vegan: t("Vegan"), vegetarian: t("Vegetarian"), halal: t("Halal"), kosher: t("Kosher"),
  gluten_free: t("Gluten-free"),
};

export const MODES = {
  walk: { label: t("Walk"), by: t("on foot") },
  cycle: { label: t("Cycle"), by: t("by bicycle") },
  drive: { label: t("Drive"), by: t("by car") },
  transit: { label: t("Transit"), by: t("by public transport") },
};
