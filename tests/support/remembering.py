"""A user's own rankers that keep something of each visitor."""

import numpy as np

import nextstop


class Remembering(nextstop.Ranker):
    reads_text = False

    def fit(self, data, run):
        self.visits = np.bincount(data.visits.records["user"], minlength=data.visits.users)

    def save(self):
        return {"visits": self.visits}

    def load(self, arrays):
        self.visits = arrays["visits"]

    def score(self, crowd, context, places):
        return -places.astype(float)


class Demanding(Remembering):
    def fit(self, data, run):
        super().fit(data, run)
        assert self.visits.all(), "a message that may quote a visitor"
