"""Reviews as rows of words, without stop words, and the words' skip-gram vectors."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.extras import import_extra
from nextstop.core.text_vectors import unit
from nextstop.text.words import split_words

MOST_WORDS = 40  # of a review
_MOST_CHARACTERS = 800
_MOST_KNOWN, _RAREST = 20_000, 5
_MOST_TEXTS, _WORDS_SEEN, _MOST_PASSES = 50_000, 1_500_000, 10
_STOPPED_SHARE = 0.2  # a language whose stop words make up this much of the text is one of the guide's


def split(text: str) -> list[str]:
    return split_words(text[:_MOST_CHARACTERS])


def skip_gram(texts: Sequence[str], width: int, seed: int) -> tuple[list[str], Floats]:
    """The known words, and their centred unit vectors. `texts` come earliest first."""
    sentences = [split(text) for text in texts[-_MOST_TEXTS:]]
    counts = Counter(chain.from_iterable(sentences))
    stopped = _stop_words(counts)
    known = {word: count for word, count in counts.most_common(_MOST_KNOWN) if count >= _RAREST and word not in stopped}
    if len(known) < 2:
        return [], np.zeros((0, width), np.float32)
    model = import_extra("gensim.models", "trace").Word2Vec(
        vector_size=width,
        sg=1,
        window=3,
        min_count=1,
        seed=seed,
        workers=1,  # more workers would not repeat
    )
    model.build_vocab_from_freq(known)
    model.train(
        sentences, total_examples=len(sentences), epochs=min(_MOST_PASSES, -(-_WORDS_SEEN // sum(known.values())))
    )
    return model.wv.index_to_key, unit(model.wv.vectors - model.wv.vectors.mean(axis=0))


def _stop_words(counts: Counter[str]) -> set[str]:
    library = import_extra("stop_words", "trace")
    lists = [set(library.get_stop_words(language)) for language in library.AVAILABLE_LANGUAGES]
    least = _STOPPED_SHARE * counts.total()
    return {word for words in lists if sum(counts[word] for word in words) > least for word in words}


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(words, 1)}

    def rows(self, texts: Sequence[str]) -> Ints:
        """The numbers of each text's known words, from 1, and then zeros."""
        rows = np.zeros((len(texts), MOST_WORDS), np.int32)
        for row, text in zip(rows, texts, strict=True):
            numbers = list(filter(None, map(self._numbers.get, split(text))))[:MOST_WORDS]
            row[: len(numbers)] = numbers
        return rows
