"""`deepconn`, from "Joint Deep Modeling of Users and Items Using Reviews for Recommendation": one convolution reads
what the visitor wrote, another what was written of the place, and a factorisation machine joins the two."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.core.context import Context, Dataset
from nextstop.core.errors import RequestError
from nextstop.core.ids import Texts
from nextstop.core.text_vectors import NO_TEXT, TextVectors
from nextstop.models.base import Rater, Run
from nextstop.models.nn.torch_setup import answering
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded, weights_of, with_weights
from nextstop.signals.crowd import Crowd
from nextstop.signals.reputation import rated_blocks
from nextstop.text.words import split_words

VOCABULARY, FEWEST_USES, WORD_WIDTH, FILTERS, LATENT = 20_000, 3, 32, 32, 16
VISITOR_WORDS, PLACE_WORDS, LOOK_BACK = 64, 256, 20  # the latest reviews fill a document first
MOST_CASES = 100_000
SCHEDULE = LoopSettings(epochs=12, batch=256, rate=3e-3, decay=0.05, held_back=0.08)


class _Tower(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(WORD_WIDTH, FILTERS, 3)
        self.out = nn.Sequential(nn.ReLU(), nn.Linear(FILTERS, LATENT), nn.Dropout(0.2))

    def forward(self, words: Tensor) -> Tensor:
        return self.out(self.convolution(words.transpose(1, 2)).max(dim=2).values)


class _Network(nn.Module):
    def __init__(self, words: Floats, mean: float = 0.0) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.tensor(words))
        self.visitor, self.place = _Tower(), _Tower()
        self.linear = nn.Linear(2 * LATENT, 1)
        self.pairs = nn.Parameter(0.02 * torch.randn(2 * LATENT, 8))
        nn.init.zeros_(self.linear.weight)
        nn.init.constant_(self.linear.bias, mean)

    def forward(self, visitor_words: Tensor, places: Tensor) -> Tensor:
        """`places` have been through their tower."""
        both = torch.cat([self.visitor(self.words(visitor_words)).expand(len(places), -1), places], dim=1)
        return self.linear(both)[:, 0] + ((both @ self.pairs) ** 2 - both**2 @ self.pairs**2).sum(dim=1) / 2


class DeepConn(Rater):
    def fit(self, data: Dataset, run: Run) -> None:
        records, text = data.visits.records, data.text
        if text is None:
            raise RequestError("deepconn reads nothing but text, so it needs an encoder. Give `--encoder auto`.")
        reviews = text.review_indices(records)
        latest = reviews[data.visits.time_order][-MOST_CASES:].tolist()
        uses = Counter(word for review in latest for word in split_words(text.texts[review]))
        self._use([word for word, count in uses.most_common(VOCABULARY) if count >= FEWEST_USES])
        read = cache(lambda review: self._numbers(text.texts[review]))
        place_words: list[Ints] = []
        visitor_words, place_at, stars = [], [], []
        for past, cases in rated_blocks(data, MOST_CASES):
            asked, at = np.unique(records["place"][cases], return_inverse=True)
            place_at += (len(place_words) + at).tolist()
            place_words += _place_documents(past, text, asked, read)
            starts = np.maximum(data.visits.starts[records["user"][cases]], cases - LOOK_BACK)
            histories = (reviews[start:case][::-1].tolist() for start, case in zip(starts, cases, strict=True))
            visitor_words += [_document(map(read, history), VISITOR_WORDS) for history in histories]
            stars += records["rating"][cases].tolist()

        def loss(network: _Network, batch: Ints) -> Tensor:
            expected = network(visitors[batch], network.place(network.words(places[at_place[batch]])))
            return nn.functional.mse_loss(expected, given[batch].float())

        with seeded(run):
            visitors, places, at_place, given = (
                torch.tensor(np.array(column), device=run.device)
                for column in (visitor_words, place_words, place_at, stars)
            )
            network = _Network(_word_vectors(text, list(self._vocabulary)), float(np.nanmean(records["rating"]))).eval()
            if stars:
                run_training_loop(network, loss, np.arange(len(stars)), SCHEDULE, run, "Fitting stars")
            with_newer = np.arange(len(data.places) + 1)  # one more row serves all newer places
            documents = _place_documents(data, text, with_newer, read)
            with torch.no_grad():
                blocks = torch.tensor(np.array(documents)).split(SCHEDULE.batch)
                self._places = torch.cat([network.place(network.words(block)) for block in blocks]).numpy()
        self._network = network

    def save(self) -> Bundle:
        vocabulary = nested("vocabulary", Texts.of(self._vocabulary).bundle)
        return {"places": self._places, **vocabulary, **nested("network", weights_of(self._network))}

    def load(self, arrays: Bundle) -> None:
        self._use(Texts(within("vocabulary", arrays)))
        self._places = arrays["places"]
        self._network = with_weights(_Network(arrays["network.words.weight"]), within("network", arrays))

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        texts, text = list(context.given_texts), context.text
        if text is not None:
            stored = context.history[: len(context.history) - len(texts)][-LOOK_BACK:]
            texts = [text.texts[review] for review in text.review_indices(stored).tolist()] + texts
        document = _document(map(self._numbers, texts[-LOOK_BACK:][::-1]), VISITOR_WORDS)
        with answering():
            stars = self._network(torch.tensor(document[None]), torch.tensor(self._places.take(places, 0, mode="clip")))
        return stars.clamp(1, 5).numpy()

    def _use(self, words: Iterable[str]) -> None:
        self._vocabulary = {word: number for number, word in enumerate(words, 1)}  # 0 is padding

    def _numbers(self, text: str) -> list[int]:
        return list(filter(None, map(self._vocabulary.get, split_words(text))))


def _document(reviews: Iterable[list[int]], length: int) -> Ints:
    words = list(islice(chain.from_iterable(reviews), length))
    return np.array(words + [0] * (length - len(words)), np.int32)


def _place_documents(past: Dataset, text: TextVectors, places: Ints, read: Callable[[int], list[int]]) -> list[Ints]:
    """Each place's name, category and description, then its reviews."""
    records = past.visits.records
    reviews = text.review_indices(records)
    written = past.visits.latest_by_place(reviews != NO_TEXT)
    starts, ends = (np.searchsorted(records["place"][written], places, side) for side in ("left", "right"))
    return [
        _document(map(read, map(int, chain(fields, reviews[written[start:end]]))), PLACE_WORDS)
        for fields, start, end in zip(text.fields.take(places, axis=0, mode="clip"), starts, ends, strict=True)
    ]


def _word_vectors(text: TextVectors, words: list[str]) -> Floats:
    """The encoder's vector of each word, along the directions in which the commoner words differ most."""
    table = np.zeros((1 + len(words), WORD_WIDTH), np.float32)
    if len(words) > 1:
        vectors = text.of_texts(words)
        vectors -= vectors.mean(axis=0)
        directions = np.linalg.eigh(vectors.T @ (vectors / np.arange(100, 100 + len(words))[:, None]))[1]
        narrow = vectors @ directions[:, -WORD_WIDTH:]
        table[1:, : narrow.shape[1]] = narrow / (narrow.std() + 1e-6)
    return table
