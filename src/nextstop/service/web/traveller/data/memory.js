// What this browser keeps for the guide between visits.
import { guide } from "./session.js";

const unstored = {}; // for a browser whose storage is turned off or full
const key = () => `nextstop:${guide.name}`;

function everything() {
  try {
    return { ...JSON.parse(localStorage.getItem(key())), ...unstored };
  } catch {
    return unstored;
  }
}

export const recall = (name) => everything()[name];

export function remember(name, value) {
  try {
    localStorage.setItem(key(), JSON.stringify({ ...everything(), [name]: value }));
    delete unstored[name];
  } catch {
    unstored[name] = value;
  }
}

export function forgetAll() {
  for (const name of Object.keys(everything())) remember(name, undefined);
}
