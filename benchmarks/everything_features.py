"""The guides that everything.py makes, and how each feature is asked for through each interface."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

import nextstop
from nextstop.models.raters.default import DefaultRater

DAY, AT = "2027-04-03", "2027-04-03T14:00"
WISH = "a quiet place with a view"
NEWS = 100
RATER, LISTS = "train the rater alone", "a list for everyone"


class Files(NamedTuple):
    places: Path
    visits: Path
    city: str | None = None


def sources(data: Path) -> dict[str, Files]:
    """The smallest first."""
    yelp = [data / f"formats/yelp-2022/yelp_academic_dataset_{table}.json" for table in ("business", "review")]
    cities = {"New York": data / "cities/nyc", "Italy": data / "cities/italy"}
    return {"Philadelphia": Files(*yelp, "Philadelphia")} | {
        name: Files(folder / "places.csv", folder / "visits.parquet") for name, folder in cities.items()
    }


@dataclass
class Subject:
    """A guide, and visitors and places drawn from it at random, so that no request finds the last one's work."""

    files: Files
    work: Path

    def __post_init__(self) -> None:
        self.path, self._numbers = self.work / "guide", count()
        self.guide = nextstop.Guide.create(self.path, *self.files[:2], city=self.files.city)
        self.info, snapshot, rng = self.guide.info(), self.guide.loaded_version().snapshot, np.random.default_rng(0)
        users = [snapshot.users[user] for user in rng.permutation(len(snapshot.users))[:1000].tolist()]
        self.users, self.leavers = cycle(users[100:]), iter(users[:100])
        public = rng.permutation(np.flatnonzero(snapshot.places.public))[:1000].tolist()
        self.places = cycle([snapshot.places.ids[place] for place in public])
        self.names = cycle([snapshot.places.label(place)[:8] for place in public])
        self.located = bool(snapshot.places.located.any())

    @cached_property
    def hotel(self) -> str:
        """The best known place: plans from a random one would often have little within reach."""
        return self.guide.places(limit=1)[0].place_id

    def new_path(self, suffix: str = "") -> Path:
        return self.work / f"{next(self._numbers)}{suffix}"

    def ten_places(self) -> list[str]:
        return [next(self.places) for _ in range(10)]

    def log_news(self) -> None:
        self.guide.live.automatic = False  # or `record` may fold them itself
        for _ in range(NEWS):
            self.guide.record(next(self.users), next(self.places))

    def fold_news(self) -> None:
        assert self.guide.refresh(), "there was nothing to fold"


class Feature(NamedTuple):
    """`command` gives the arguments of `nextstop`, and `http` a method, a path and perhaps a body."""

    name: str
    library: Callable[[], object]
    command: Callable[[], list[object]] | None = None
    http: Callable[[], tuple] | None = None
    before: Callable[[], object] = lambda: None  # not timed
    is_long: bool = False


def features(subject: Subject) -> Iterator[Feature]:
    yield from _batch_work(subject)
    yield from _requests(subject)
    yield from _changes(subject)


def _batch_work(subject: Subject) -> Iterator[Feature]:
    guide, path, new, (places, visits, city) = subject.guide, subject.path, subject.new_path, subject.files
    yield Feature(
        "import",
        lambda: nextstop.Guide.create(new(), places, visits, city=city),
        lambda: ["import", new(), "--places", places, "--visits", visits, *(["--city", city] if city else [])],
    )
    yield Feature("train", guide.train, lambda: ["train", path], is_long=True)
    if subject.info["ratings"]:
        yield Feature(RATER, lambda: guide.train(DefaultRater), is_long=True)
    yield Feature("evaluate", guide.evaluate, lambda: ["evaluate", path], is_long=True)
    yield Feature(LISTS, guide.recommend_all, lambda: ["export", path, "--lists", new(".parquet")], is_long=True)
    yield Feature("export", lambda: guide.export(new()), lambda: ["export", path, "--tables", new()])


def _requests(subject: Subject) -> Iterator[Feature]:
    guide, path, users, places = subject.guide, subject.path, subject.users, subject.places
    for name, wish in (("next", {}), ("next, with `like`", {"like": WISH})):
        flags = ["--like", WISH] if wish else []
        yield Feature(
            name,
            lambda wish=wish: guide.recommend(next(users), at=AT, **wish),
            lambda flags=flags: ["next", path, "--user", next(users), "--at", AT, *flags],
            lambda wish=wish: ("POST", "recommend", {"user": next(users), "at": AT} | wish),
        )
    if subject.info["ratings"]:
        yield Feature(
            "stars",
            lambda: guide.stars(subject.ten_places(), next(users)),
            lambda: ["stars", path, *subject.ten_places(), "--user", next(users)],
            lambda: ("POST", "stars", {"places": subject.ten_places(), "user": next(users)}),
        )
    yield Feature(
        "route",
        lambda: guide.route(next(places), next(places), user=next(users)),
        lambda: ["route", path, next(places), next(places), "--user", next(users)],
        lambda: ("POST", "route", {"start": next(places), "end": next(places), "user": next(users)}),
    )
    if subject.located:
        yield Feature(
            "plan",
            lambda: guide.plan(subject.hotel, DAY, 3, user=next(users)),
            lambda: ["plan", path, "--start", subject.hotel, "--date", DAY, "--days", 3, "--user", next(users)],
            lambda: ("POST", "plan", {"start": subject.hotel, "first_day": DAY, "days": 3, "user": next(users)}),
        )
    yield Feature(
        "place search",
        lambda: guide.places(next(subject.names)),
        http=lambda: ("GET", f"places?q={quote(next(subject.names))}"),
    )
    yield Feature(
        "history",
        lambda: guide.history(next(users)),
        lambda: ["history", path, next(users)],
        lambda: ("GET", f"users/{quote(next(users))}"),
    )


def _changes(subject: Subject) -> Iterator[Feature]:
    guide, path, users, places = subject.guide, subject.path, subject.users, subject.places

    def event() -> dict[str, str]:
        return {"event_id": secrets.token_hex(8), "user": next(users), "place_id": next(places), "kind": "visit"}

    yield Feature(
        "record",
        lambda: guide.record(**event()),
        lambda: ["record", path, next(users), next(places)],
        lambda: ("POST", "feedback", event()),
    )
    # After `record`, as on a guide in use, whose log is seldom all folded.
    yield Feature("info", guide.info, lambda: ["info", path], lambda: ("GET", "info"))
    yield Feature("refresh", subject.fold_news, before=subject.log_news)
    yield Feature(
        "forget",
        lambda: guide.forget(next(subject.leavers)),
        lambda: ["forget", path, next(subject.leavers)],
        lambda: ("DELETE", f"users/{quote(next(subject.leavers))}"),
    )
