// Where the traveller is: { point, label, place?, device? }, or null in a guide without coordinates.
import { t } from "../../shared/language.js";
import { distance, nameOf } from "../words.js";
import { emit } from "./changes.js";
import { recall, remember } from "./memory.js";
import { kmBetween, pointOf } from "./places.js";
import { guide } from "./session.js";

const FAR_KM = 15; // outside the guide's bounds
const INSTEAD = t("Tap the map or search for a place instead.");

export let here = null;

export function moveTo(position) {
  here = position;
  remember("here", position.device ? { device: true } : position);
  emit("position");
}

export function moveToPlace(place) {
  if (pointOf(place)) moveTo({ point: pointOf(place), label: nameOf(place), place: place.place_id });
}

/** Go on from last time, and keep up with a traveller who walks on with the page put away. */
export function restorePosition() {
  if (!guide.centre) return;
  const last = recall("here");
  here = last?.point ? last : { point: guide.centre, label: t("the centre") };
  if (last?.device) followDevice();
  document.addEventListener("visibilitychange", () => !document.hidden && here.device && followDevice());
}

/** Only if that needs no prompt. */
async function followDevice() {
  const permission = await navigator.permissions.query({ name: "geolocation" });
  if (permission.state === "granted") locate();
}

/** Move to the device's position, or give the reason why not. */
export async function locate() {
  if (!isSecureContext) return `${t("Browsers share a position only over HTTPS.")} ${INSTEAD}`;
  const before = here;
  let point;
  try {
    const options = { enableHighAccuracy: true, timeout: 15_000 };
    const { coords } = await new Promise((found, failed) => navigator.geolocation.getCurrentPosition(found, failed, options));
    point = [coords.latitude, coords.longitude];
  } catch (error) {
    return error.code === GeolocationPositionError.PERMISSION_DENIED
      ? `${t("This page is not allowed to see your position; your browser’s settings can change that.")} ${INSTEAD}`
      : `${t("Your device could not find its position.")} ${INSTEAD}`;
  }
  const [low, high] = guide.bounds;
  const km = kmBetween(point, point.map((degrees, axis) => Math.min(Math.max(degrees, low[axis]), high[axis])));
  if (km > FAR_KM) return t("You are {distance} from {guide}. Tap the map or search for where you will be.", { distance: distance(km), guide: guide.title });
  if (here === before) moveTo({ point, label: t("your position"), device: true });
  return null;
}
