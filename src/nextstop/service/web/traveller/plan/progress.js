// How far the clock has come in a plan.
import { hourOf, now, today } from "../clock.js";

const MINUTE_MS = 60_000;
const END_OF_NIGHT = 6; // o'clock

const thisMinute = () => Date.now() - (Date.now() % MINUTE_MS);

export const hasPassed = (moment) => Date.parse(moment) <= thisMinute();
export const hasBegun = (stop) => Date.parse(stop.arrive) < thisMinute() || (stop.done && hasPassed(stop.leave));

/** A day that runs past midnight is still today's. */
export const isToday = (day) => day.date === today() || (day.date < today() && hourOf(now()) < END_OF_NIGHT && !hasPassed(day.back));
export const isOver = (day) => day.date < today() && !isToday(day);

/** It changes whenever the timetable should look different. */
export function phaseOf(plan) {
  return [today(), ...plan.days.flatMap((day) => day.stops.map((stop) => hasBegun(stop) + hasPassed(stop.leave)))].join();
}
