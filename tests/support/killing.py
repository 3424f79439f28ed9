"""Killing a service while it takes feedback, and counting what is left. For the tests and for a benchmark."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from time import sleep
from typing import NamedTuple

import httpx
import psutil
from support.servers import KEY, eventually, serving

import nextstop
from nextstop.storage.manifest import Manifest

SENDERS, EVENTS_A_VISITOR = 8, 50


class Account(NamedTuple):
    acknowledged: int
    cut_off: int  # sent, but killed before the answer; each was sent again
    stored_unanswered: int  # of those, the ones that the second attempt found stored
    versions: int  # of the guide, published meanwhile
    lost: int
    doubled: int


def kill_under_load(path, kills, seconds, database=None, workers=2):
    """Each life lasts a random time within `seconds`. Then every process of the service gets SIGKILL."""
    rng, numbers, first_version = random.Random(0), count(), Manifest.read(path).revision
    places = [place.place_id for place in nextstop.Guide.open(path, database).places(limit=100)]
    acknowledged, unanswered, again = [], [], []

    def send(client, event):
        recorded = client.post("feedback", json=event).raise_for_status().json()["recorded"]
        acknowledged.append(event)
        return recorded

    def keep_sending(client):
        for number in numbers:
            user, place = f"killed-{number // EVENTS_A_VISITOR}", places[number % len(places)]
            event = {"event_id": f"e{number}", "user": user, "place_id": place, "kind": "visit"}
            try:
                send(client, event)
            except httpx.TransportError:
                return event
            with suppress(httpx.TransportError):
                client.post("recommend", json={"user": user}).raise_for_status()
        return None

    for life in range(kills + 1):
        with serving(path, "--workers", workers, *(["--database", database] if database else [])) as server:
            again += [send(server.operator, event) for event in unanswered]
            if life == kills:
                break
            with ThreadPoolExecutor(SENDERS) as pool:
                enough = len(acknowledged) + SENDERS
                senders = [pool.submit(keep_sending, server.client(KEY)) for _ in range(SENDERS)]
                try:
                    eventually(lambda enough=enough: len(acknowledged) > enough)
                    sleep(rng.uniform(*seconds))
                finally:
                    for process in server.family():
                        with suppress(psutil.NoSuchProcess):
                            process.kill()
            unanswered = [sender.result() for sender in senders]

    guide = nextstop.Guide.open(path, database)
    versions = Manifest.read(path).revision - first_version
    guide.refresh()
    histories = [guide.history(user) for user in {event["user"] for event in acknowledged}]
    events = Counter(event["event_id"] for history in histories for event in history["events"])
    visits = Counter(visit["visit_id"] for history in histories for visit in history["visits"])
    found = [(events[event["event_id"]], visits[event["event_id"]]) for event in acknowledged]
    lost, doubled = sum(min(each) < 1 for each in found), sum(max(each) > 1 for each in found)
    guide.close()
    return Account(len(acknowledged), len(again), again.count(False), versions, lost, doubled)
