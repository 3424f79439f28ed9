"""The letters that rule words out of a search must never rule out one that fits."""

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from nextstop.places.name_index import NameIndex

WORDS = st.text("abdф", min_size=1, max_size=10)  # d and ф share a bit


def fit(typed, word):
    if word.startswith(typed):
        return 10 if word == typed else 8
    if len(typed) <= 3:
        return 0
    return 6 if OSA.distance(typed, word) <= 1 + (len(typed) > 7) else 5 * (typed in word)


@given(WORDS, st.lists(WORDS, max_size=5), st.text("abdф", max_size=2))
def test_the_index_finds_what_comparing_every_word_finds(typed, others, extra):
    cuts = range(len(typed))
    words = [*others, *(typed[:at] + extra + typed[at + lost :] for at in cuts for lost in (0, 1, 2))]
    words = [word for word in words if word]
    [fits] = NameIndex(enumerate(words), len(words)).fits([typed])
    assert fits.tolist() == [fit(typed, word) for word in words]
