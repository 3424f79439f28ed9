// The page's words in the reader's language. A sentence is written whole and in English, with its parameters in braces.

const CHOICE = "nextstop:language";

/** Those that the server has for this page. */
export const languages = document.documentElement.dataset.languages?.split(" ") ?? ["en"];

const baseOf = (tag) => tag?.toLowerCase().split("-")[0];
const wanted = [new URLSearchParams(location.search).get("lang"), chosenByHand(), ...navigator.languages].map(baseOf);
const translation = await fetched(wanted.find((each) => languages.includes(each)) ?? "en");

export const { language } = translation;
/** For numbers, dates and times: the reader's own variant of the language, if they have one. */
export const locale = navigator.languages.find((tag) => baseOf(tag) === language && /^[a-z]+(-[A-Z]{2})?$/.test(tag)) ?? (language === "en" ? "en-GB" : language);
document.documentElement.lang = language;

/** t("Back at {place}", { place }). Gives a string, or an array of children if a parameter is an element. */
export function t(english, params = {}) {
  return filled(translation.words[english] ?? english, params);
}

/** tn("{count} stop", "{count} stops", 3) */
export function tn(singular, plural, count, params = {}) {
  const form = translation.words[singular]?.[translation.forms[count < 200 ? count : 100 + (count % 100)]];
  return filled(form ?? (count === 1 ? singular : plural), { count, ...params });
}

export function chooseLanguage(chosen) {
  const address = new URL(location);
  address.searchParams.delete("lang");
  try {
    localStorage.setItem(CHOICE, chosen);
  } catch {
    address.searchParams.set("lang", chosen);
  }
  history.replaceState(null, "", address);
  location.reload();
}

function chosenByHand() {
  try {
    return localStorage.getItem(CHOICE);
  } catch {
    return null; // storage is turned off
  }
}

/** English stands in if the words cannot be had. */
async function fetched(language) {
  const address = new URL(`../languages/${language}.json`, import.meta.url);
  const found = language !== "en" && (await fetch(address).then((answer) => answer.json()).catch(() => null));
  return found?.words ? { language, ...found } : { language: "en", words: {} };
}

function filled(template, params) {
  const written = (value) => (typeof value === "number" ? value.toLocaleString(locale) : value);
  const parts = template.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? written(params[part]) : part));
  return parts.every((part) => typeof part === "string") ? parts.join("") : parts;
}
