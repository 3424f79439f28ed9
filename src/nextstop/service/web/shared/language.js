// The page's words in the reader's language. A sentence is written whole and in English, with its parameters in braces.

/** t("Back at {place}", { place }). Gives a string, or an array of children if a parameter is an element. */
export function t(english, params = {}) {
  return filled(english, params);
}

/** tn("{count} stop", "{count} stops", 3) */
export function tn(singular, plural, count, params = {}) {
  return filled(count === 1 ? singular : plural, { count, ...params });
}

function filled(template, params) {
  const written = (value) => (typeof value === "number" ? value.toLocaleString("en") : value);
  const parts = template.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? written(params[part]) : part));
  return parts.every((part) => typeof part === "string") ? parts.join("") : parts;
}
