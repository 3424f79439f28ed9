// Places by id, each fetched once, and lists of them.
import { language } from "../../shared/language.js";
import { api, guide } from "./session.js";

const known = new Map();

export function placeOf(id) {
  if (!known.has(id)) {
    const fetching = api.get(`places/${encodeURIComponent(id)}`);
    fetching.catch(() => known.delete(id));
    known.set(id, fetching);
  }
  return known.get(id);
}

/** A list, with its walks along the streets and its rides, if the guide has them. Failing that, the estimates stand. */
export async function suggest(question) {
  const answer = await api.post("recommend", { ...question, lang: language });
  const places = answer.suggestions.filter(pointOf);
  if (!question.near || !places.length) return answer;
  const ways = { start: question.near, ends: places.map(pointOf) };
  const ask = async (endpoint, body, field) => {
    const found = await api.post(endpoint, body).catch(() => null);
    found?.minutes.forEach((minutes, position) => (places[position][field] = minutes));
  };
  await Promise.all([
    guide.has_streets && ask("map/walks", ways, "walk_minutes"),
    guide.has_transit && ask("map/rides", { ...ways, at: question.at ?? "now" }, "transit_minutes"),
  ]);
  return answer;
}

export const pointOf = (place) => (place.lat == null ? null : [place.lat, place.lon]);

export function kmBetween([lat, lon], [otherLat, otherLon]) {
  const radians = Math.PI / 180;
  const haversine = (degrees) => Math.sin((degrees * radians) / 2) ** 2;
  const across = Math.cos(lat * radians) * Math.cos(otherLat * radians) * haversine(otherLon - lon);
  return 12_742 * Math.asin(Math.sqrt(haversine(otherLat - lat) + across));
}
