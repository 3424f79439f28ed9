"""From what visitors did to examples: the place, its negatives, and how the frozen ranker saw them all just before."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.context import Context
from nextstop.core.outcomes import UNRATED
from nextstop.models.rankers.actor import log_chances, pool_of, task_of
from nextstop.ranking.recommender import Recommender

CANDIDATES = 40
USUAL_REWARD = 4.0
PADDING = -1e4  # the offset of a candidate that only fills its row
WEAK = 0.5  # the weight of an example whose reward is the expected stars, since no rating was given
_ALWAYS_NEGATIVES = 20  # the likeliest; the others are sampled
_READ_AS_RETURN = 0.15  # the share of the feedback, of visitors who have never gone back, that teaches that task too
_LEAST_SPREAD = 0.3  # of a feature, so that one that was constant at first cannot swamp the rest later


class Reaction(NamedTuple):
    """A visitor's choice or dismissal of a place."""

    visitor: int  # one number for all the sessions of a voice
    context: Context  # as it was just before
    place: int
    clicked: bool = True  # or saved, booked or visited; False: dismissed
    rating: float = np.nan
    shown: Ints | None = None  # the list that it came from
    first: bool = True  # False: this visitor has had their say on this place before
    passed: Sequence[int] = ()  # the places of the visitor's other lists


class OnlineExamples(NamedTuple):
    """One row an example, earliest first. Candidate 0 is the place that was chosen or dismissed."""

    states: Floats
    actions: Floats  # examples × candidates × features
    chances: Floats  # the frozen ranker's, as logarithms
    offsets: Floats  # added to those, they undo the sampling of negatives and rule out padding
    depths: Floats  # the logarithm of the position in the list; 0 without a list
    places: Ints
    tasks: Ints
    clicked: Mask  # False: dismissed
    ratings: Floats  # NaN where none was given
    rewards: Floats  # TRACE's click × rating; the expected stars stand in for a rating that was not given
    votes: Mask  # whether it counts toward its place's bias
    weights: Floats
    visitors: Ints

    def take(self, rows: Ints | slice) -> "OnlineExamples":
        return OnlineExamples._make(column[rows] for column in self)


def scale_of(features: Floats) -> Floats:
    """Each column's mean, and its spread."""
    return np.stack([features.mean(axis=0), np.maximum(features.std(axis=0), _LEAST_SPREAD)])


def examples_of(frozen: Recommender, reactions: Sequence[Reaction]) -> OnlineExamples | None:
    """The recommender's crowd must hold none of the reactions."""
    rng = np.random.default_rng(0)
    rows = [row for each in reactions for read in _readings(each, rng) if (row := _example(frozen, read, rng))]
    return OnlineExamples(*map(np.array, zip(*rows, strict=True))) if rows else None


def _readings(reaction: Reaction, rng: np.random.Generator) -> Iterator[Reaction]:
    """Without a list, nobody knows whether returns were allowed. Whether this was one must not decide it."""
    if reaction.shown is not None:
        yield reaction
        return
    known = reaction.context.history["place"]
    if reaction.place not in known:
        yield reaction._replace(context=replace(reaction.context, revisits=False))
    if len(np.unique(known)) < len(known) or rng.random() < _READ_AS_RETURN:
        yield reaction._replace(context=replace(reaction.context, revisits=True))


def _example(frozen: Recommender, reaction: Reaction, rng: np.random.Generator) -> tuple[Any, ...] | None:
    context, shown = reaction.context, reaction.shown
    places = frozen.candidates(context, frozen.eligible(context), 1)
    if shown is not None:
        places = np.union1d(places, shown)
    if reaction.place not in places:  # the actor only reorders a shortlist, so it could have done nothing about this
        return None
    scoring = frozen.score_places(context, places)
    scores, chosen = scoring.scores, int(np.searchsorted(places, reaction.place))
    pool = pool_of(scores)
    if scoring.features is None or (shown is None and chosen not in pool):
        return None
    no_negatives = [reaction.place, *reaction.passed]  # chosen, one of those would be in its own list's example
    if shown is None:
        negatives, offsets = _sampled(pool[~np.isin(places[pool], no_negatives)], scores, rng)
        depths = np.zeros(1 + len(negatives))
    else:
        listed = np.searchsorted(places, shown)
        positions, offsets = _sampled(np.flatnonzero(~np.isin(shown, no_negatives)), scores[listed], rng)
        negatives, depths = listed[positions], np.log1p(np.append(np.argmax(listed == chosen), positions))
    if not len(negatives):
        return None
    candidates = np.append(chosen, negatives)
    state, actions = scoring.features(candidates)  # before the padding, since signals need distinct places
    rows = np.pad(np.arange(len(candidates)), (0, CANDIDATES - len(candidates)))
    candidates = candidates[rows]
    padded = np.zeros((2, CANDIDATES), np.float32)
    padded[0, 1 : 1 + len(negatives)], padded[0, 1 + len(negatives) :], padded[1, : len(depths)] = (
        offsets,
        PADDING,
        depths,
    )
    chances = scores[candidates] + (log_chances(scores[pool]) - scores[pool])[0]
    weak = reaction.clicked and np.isnan(reaction.rating)
    expected = frozen.stars(context, [reaction.place])[0] if weak and frozen.rater else UNRATED
    return (
        state,
        actions[rows],
        chances.astype(np.float32),
        *padded,
        places[candidates],
        task_of(context),
        reaction.clicked,
        np.float32(reaction.rating),
        np.float32(reaction.clicked and (expected if weak else reaction.rating)),
        reaction.first and not context.revisits,
        np.float32(WEAK if weak else 1),
        reaction.visitor,
    )


def _sampled(negatives: Ints, scores: Floats, rng: np.random.Generator) -> tuple[Ints, Floats | float]:
    """The likeliest, and evenly spaced others that each stand for several."""
    if len(negatives) < CANDIDATES:
        return negatives, 0.0
    negatives, drawn = negatives[np.argsort(-scores[negatives], kind="stable")], CANDIDATES - 1 - _ALWAYS_NEGATIVES
    stride = (len(negatives) - _ALWAYS_NEGATIVES) / drawn
    others = _ALWAYS_NEGATIVES + (stride * (np.arange(drawn) + rng.random())).astype(int)
    offsets = np.repeat([0, np.log(stride)], [_ALWAYS_NEGATIVES, drawn])
    return np.concatenate([negatives[:_ALWAYS_NEGATIVES], negatives[others]]), offsets
