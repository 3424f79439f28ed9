// Places by id, each fetched once.
import { api } from "./session.js";

const known = new Map();

export function placeOf(id) {
  if (!known.has(id)) {
    const fetching = api.get(`places/${encodeURIComponent(id)}`);
    fetching.catch(() => known.delete(id));
    known.set(id, fetching);
  }
  return known.get(id);
}

export const pointOf = (place) => (place.lat == null ? null : [place.lat, place.lon]);

export function kmBetween([lat, lon], [otherLat, otherLon]) {
  const radians = Math.PI / 180;
  const haversine = (degrees) => Math.sin((degrees * radians) / 2) ** 2;
  const across = Math.cos(lat * radians) * Math.cos(otherLat * radians) * haversine(otherLon - lon);
  return 12_742 * Math.asin(Math.sqrt(haversine(otherLat - lat) + across));
}
