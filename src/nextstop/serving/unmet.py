"""What travellers wished for and the guide lacks."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from nextstop.core.voices import voice_of
from nextstop.ranking.recommender import Recommender
from nextstop.ranking.wishes import Wish
from nextstop.storage.log.batching import WriteBehind
from nextstop.storage.log.event_log import EventLog

_MOST_SHOWN, _LONGEST = 100, 100


class Unmet:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._waiting: WriteBehind[tuple[str, str | None]] = WriteBehind(self._write, "wishes that found nothing")

    def note(self, wish: Wish, user: str | None) -> None:
        """Of a wish that nothing in the guide matches, only the words that it turns on are kept."""
        if _is_unmet(wish) and 0 < len(words := " ".join(dict.fromkeys(wish.fit.words))) <= _LONGEST:
            self._waiting.add((words, user and voice_of(user)))

    def commonest(self, recommender: Recommender) -> list[dict[str, Any]]:
        """Those that still find nothing."""
        from nextstop.storage.log.unmet_wishes import commonest_unmet

        self._waiting.flush()
        return [
            {"wish": words, "times": times, "last_day": (date(1970, 1, 1) + timedelta(day)).isoformat()}
            for words, times, day in (commonest_unmet(self._log, _MOST_SHOWN) if self._log.exists() else ())
            if (wish := recommender.wish(words)) and _is_unmet(wish)
        ]

    def _write(self, wishes: Sequence[tuple[str, str | None]]) -> None:
        from nextstop.storage.log.unmet_wishes import add_unmet

        add_unmet(self._log, wishes)


def _is_unmet(wish: Wish) -> bool:
    return not (wish.fit.matches & wish.matcher.places.public).any()
