"""Random operations on a saved plan while time passes, each put to the independent checker."""

from collections import Counter
from datetime import UTC, datetime, time, timedelta

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from planning.edit_checker import faults_of_change, faults_of_plan, has_begun, stops_of
from planning.plan_checker import generate_request

PICKS = st.integers(0, 999)
CLOCK = st.builds("{:02}:{:02}".format, st.integers(7, 22), st.sampled_from([0, 15, 40]))
SOMETIMES = st.none() | PICKS


class Edits(RuleBasedStateMachine):
    def __init__(self, towns, counts):
        super().__init__()
        self.towns, self.counts = towns, counts

    @initialize(number=st.integers(0, 9999))
    def plan(self, number):
        self.town, self.guide = self.towns[number % len(self.towns)]
        request = generate_request(self.town, number)
        request |= {"days": min(request["days"], 3), "per_day": {}}
        self.guide.plans.delete("ann")
        self.guide.plan(**request, user="ann", save=True)
        self.saved, self.earlier, self.later = self.guide.plans.get("ann").to_dict(), [], []
        self.now = datetime.combine(request["first_day"], time(7), self.town.zone).astimezone(UTC)

    @rule(minutes=st.sampled_from([7, 25, 60, 140, 300]))
    def time_passes(self, minutes):
        last = datetime.fromisoformat(self.saved["plan"]["days"][-1]["back"])
        self.now += timedelta(minutes=minutes * (self.now < last - timedelta(hours=2)))

    @rule(operation=st.sampled_from(["remove", "swap", "swap", "pin", "unpin", "done", "not_done", "missed"]), at=PICKS)
    def act_on_a_stop(self, operation, at):
        if stop := self.stop(at):
            self.change(operation, stop=stop)

    @rule(at=PICKS, place=PICKS)
    def swap_for(self, at, place):
        if stop := self.stop(at):
            self.change("swap", stop=stop, place=self.place(place))

    @rule(place=PICKS, day=SOMETIMES, at=st.none() | CLOCK)
    def add(self, place, day, at):
        self.change("add", place=self.place(place), day=self.day(day), at=None if day is None else at)

    @rule(stop=PICKS, day=PICKS, at=st.none() | CLOCK)
    def move(self, stop, day, at):
        if stop := self.stop(stop):
            self.change("move", stop=stop, day=self.day(day), at=at)

    @rule(day=PICKS, first=PICKS, step=st.integers(1, 3))
    def reorder(self, day, first, step):
        stops = self.saved["plan"]["days"][self.day(day) - 1]["stops"]
        if len(stops) > step:
            first %= len(stops) - step
            self.change("reorder", order=[stops[first + step]["place_id"], stops[first]["place_id"]])

    @rule(stop=PICKS, minutes=st.sampled_from([5, 30, 75, 150]))
    def stay(self, stop, minutes):
        if stop := self.stop(stop):
            self.change("stay", stop=stop, minutes=minutes)

    @rule(day=PICKS, until=st.sampled_from(["20:00", "21:30", "23:00"]))
    def end_a_day_at(self, day, until):
        self.change("hours", day=self.day(day), until=until)

    @rule(late=st.integers(0, 3), here=SOMETIMES)
    def go_on(self, late, here):
        begun = [key for key, (_, stop) in stops_of(self.saved["plan"]).items() if has_begun(stop, self.now)]
        done = begun[: max(0, len(begun) - late)]
        self.change("go_on", done=done, here=None if here is None else self.place(here, public=True))

    @rule(pace=st.sampled_from(["full", "relaxed"]))
    def replan(self, pace):
        self.change("replan", options={"pace": pace})

    @rule(operation=st.sampled_from(["undo", "undo", "redo"]))
    def step(self, operation):
        taken, given = (self.earlier, self.later) if operation == "undo" else (self.later, self.earlier)
        after = self.edited({"operation": operation})
        assert after["applied"] == bool(taken)
        if taken:
            expected = taken.pop()
            assert (after["plan"], after["request"]) == (expected["plan"], expected["request"])
            assert after["revision"] == self.saved["revision"] + 1
            given.append(self.saved)
            self.saved = after

    def change(self, operation, **arguments):
        change = {"operation": operation} | {name: value for name, value in arguments.items() if value is not None}
        before, after = self.saved, self.edited(change)
        found = faults_of_change(self.town, before, after, change, self.now)
        found += faults_of_plan(self.town, after["request"], after["plan"], self.now)
        local = self.now.astimezone(self.town.zone)
        assert not found, f"{change} at {local}: {found}\n{_shown(before)}\n{_shown(after)}"
        if after["revision"] != before["revision"]:
            self.earlier, self.later = [*self.earlier, before], []
        self.saved = after

    def edited(self, change):
        after = self.guide.plans.edit("ann", **change, revision=self.saved["revision"], now=self.now).to_dict()
        self.counts[change["operation"], after["applied"]] += 1
        return after

    def stop(self, pick):
        stops = list(stops_of(self.saved["plan"]))
        return stops[pick % len(stops)] if stops else None

    def place(self, pick, public=False):
        keys = [key for key, place in self.town.places.items() if not (public and place.barred)]
        return keys[pick % len(keys)]

    def day(self, pick):
        return None if pick is None else 1 + pick % len(self.saved["plan"]["days"])


def run_edits(towns, plans, first_seed=0):
    """Up to 45 steps on each plan. Returns how often each operation was applied and refused."""
    counts = Counter()
    how = settings(
        max_examples=plans,
        stateful_step_count=45,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(seed(first_seed)(lambda: Edits(towns, counts)), settings=how)
    return counts


def _shown(saved):
    def stop(each):
        marks = [each["meal"], each["pinned"] and "pinned", each["done"] and "done"]
        return " ".join([f"{each['arrive'][11:16]}-{each['leave'][11:16]}", each["place_id"], *filter(None, marks)])

    lines = [
        f"{day['depart']} {', '.join(map(stop, day['stops']))} {day['back'][11:16]} {day['breaks']} {day['resumed']}"
        for day in saved["plan"]["days"]
    ]
    return "\n".join([*lines, str([each["text"] for each in saved["problems"]]), str(saved["request"])])
