// What this browser keeps for the guide between visits.
import { emit } from "./changes.js";
import { guide } from "./session.js";

const ERASED = "erased"; // when, for this browser's other tabs
const unstored = {}; // for a browser whose storage is turned off or full
const key = () => `nextstop:${guide.name}`;
const planKey = () => `nextstop-plan:${guide.name}`;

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

/** The plan is kept apart, as it is large and the rest is read often. */
export function recallPlan() {
  try {
    return JSON.parse(localStorage.getItem(planKey()));
  } catch {
    return null;
  }
}

export function rememberPlan(saved) {
  try {
    if (saved) localStorage.setItem(planKey(), JSON.stringify(saved));
    else localStorage.removeItem(planKey());
  } catch {
    // Without storage the plan needs a signal.
  }
}

export function forgetAll() {
  rememberPlan(null);
  for (const name of Object.keys(everything())) remember(name, undefined);
  remember(ERASED, Date.now());
}

// Another tab still shows the plan and the visits, and its next change would send them again.
addEventListener("storage", (event) => {
  if (guide && event.key === planKey()) emit("plan-elsewhere");
  if (!guide || event.key !== key()) return;
  const [before, after] = [event.oldValue, event.newValue].map((value) => JSON.parse(value) ?? {});
  if (after[ERASED] !== before[ERASED]) location.reload();
  else if (after.outbox?.length < before.outbox?.length) emit("changed-elsewhere");
});
