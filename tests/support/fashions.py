"""Feedback for the live learner: the town's visitors all take to one place."""

import time
from datetime import UTC, datetime

import numpy as np

from nextstop.core.feedback import Event

NOON = datetime(2026, 6, 10, 12, tzinfo=UTC)  # after the town's last visit
BYSTANDERS = [f"u{number}" for number in range(480, 500)]


def ids(suggestions):
    return [suggestion.place_id for suggestion in suggestions]


def event(user, place, kind="visit", rating=5.0, list_id=None, serial=0):
    name = f"{place}-{kind}-{serial}"
    return Event(user, name, place, kind, rating, None, NOON.timestamp() + serial, True, time.time(), list_id)


class Fashion:
    def __init__(self, guide):
        self.guide, self._next = guide, 0

    def users(self, count):
        self._next += count
        return [f"u{number}" for number in range(self._next - count, self._next)]

    def go(self, count, place, **details):
        self.guide.log.append_all([event(user, place, **details) for user in self.users(count)])


def lists(guide, k=200):
    return [ids(guide.recommend(user, at=NOON, k=k)) for user in BYSTANDERS]


def rank(guide, place):
    """Its mean position for visitors who gave no feedback."""
    return np.mean([each.index(place) for each in lists(guide) if place in each])
