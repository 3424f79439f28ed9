"""Made-up traffic."""

import time
from itertools import count

from nextstop.core.feedback import Event, ShownList

PLACES = ["007", "7", "NA", 'the "寺"', "e"]


class Traffic:
    """Writes lists and feedback straight into a log, so that a test decides every figure."""

    def __init__(self, log, places=PLACES):
        self._log, self._places, self._ids = log, places, count()
        self.began = time.time()

    def _when(self, ago):
        """The past is counted from one moment, so that equal ages fall in one period of a report."""
        return self.began - ago if ago else time.time()

    def shown(self, user, experiment=None, arm=None, km=(None,) * 5, millis=1.0, ago=0.0):
        list_id, when = f"list-{next(self._ids)}", self._when(ago)
        self._log.note_list(
            ShownList(list_id, user, when, None, None, experiment, arm, {}, millis, self._places, [1.0] * 5, list(km))
        )
        return list_id

    def did(self, user, list_id, rank, kind="click", rating=None, ago=0.0):
        """A rank past 5 is a place that was not on the list."""
        place, event_id = [*self._places, "elsewhere"][rank - 1], f"event-{next(self._ids)}"
        self._log.append(Event(user, event_id, place, kind, rating, None, 0.0, True, self._when(ago), list_id))
