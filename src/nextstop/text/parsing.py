"""Reading a wish: its topics and other words, each wanted or unwanted, with slips of the keyboard mended."""

import re
from collections.abc import Collection, Iterator, KeysView
from functools import cache
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from nextstop.text.postings import Postings, Source
from nextstop.text.topics import LONGEST_PHRASE, Phrase, asked_by, head_of, topics
from nextstop.text.words import split_words, stem, words_of

_NEGATIONS = (
    "no, not, non, without, except, excluding, avoid, avoiding, nothing, never, neither, nor, hate, dislike, don t, "
    "dont, doesn t, isn t, aren t, can t, cannot, anything but, everything but, other than, rather than, instead of, "
    "apart from, away from, tired of, sick of, enough of, allergic, kein, keine, keinen, nicht, nichts, ohne, außer, "
    "pas, sans, sauf, rien, ni, sin, nada, excepto, senza, niente, tranne, não, sem, exceto, geen, niet, zonder, "
    "inte, utan, ei, ilman, nie, bez, не, без, 不要, skip, fed up, bored of, bored with, seen enough, had enough, "
    "ve seen enough, ve had enough, hates, dislikes, avoids, won t eat, won t go"
)
_NEGATIONS_BEHIND = "以外, なし, 抜き, じゃない, ではない"
# What follows tells where the traveller is or has been, until they say what they want.
_BEARINGS = (
    "near, close to, next to, after, before, staying, from our, from my, nähe, près, cerca, vicino, perto, "
    "already, went to, were at, i saw, we saw, i visited, we visited, just had, just ate, just saw, just left, "
    "ve been to, ve seen, ve done, ve visited, waren schon, hatten schon, déjà"
)
_WANTING = (
    "want, need, would like, d like, would love, d love, looking for, fancy a, fancy some, feel like, craving, miss, "
    "where, now, next, then, jetzt, maintenant"
)
_EXTRAS = "with, mit, avec, con, com"
_TURNS = (
    "but, just, only, though, however, so, because, and i, and we, i want, we want, i like, we like, "
    "aber, sondern, mais, pero, sino, ma, mas"
)
# Phrases whose words would otherwise be read as a negation or a topic.
_IDIOMS = (
    "not only, not just, not sure, don t know, don t mind, don t miss, can t miss, never been, never tried, no idea, "
    "no matter, not far, not too far, not been, can t wait, couple of, walking distance, short walk, minute walk, "
    "free time, feel free, free day, cruise ship, first time, good night, a cup of, wine list, "
    "spend much time, spend too much time, spend a lot of time, why not, can t find, cannot find, can t decide, "
    "can t resist, can t get enough of, don t want to miss, not to be missed"
)
_FILLERS = (
    "place spot nice good great best lovely decent proper real really fresh strong warm hot big huge tasty delicious "
    "recommend recommendation suggest suggestion idea tip look looking find want need like love enjoy prefer ideally "
    "visit visiting trip travel town city area centre center day today tonight tomorrow morning afternoon evening "
    "night week weekend time hour friend wife husband partner girlfriend boyfriend people hi hello thank advance "
    "go try get grab take spend sit hear watch taste bowl plate glass cup option care matter price "
    "möchte möchten suche suchen cherche voudrais aimerais busco quiero quisiera cerco vorrei procuro quero"
)
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "fi", "pl", "ru")
_CLAUSE_END = re.compile(r"[.;:!?()\n。！？]| [-–—] |[,、](?![^,.;!?]*(?:,[^,.;!?]*)?\b(?:or|nor)\b)")
_NUMBERS = ("twelve", "one", "two", "three", "four", "five", "six", "seven")
_CLOCK = re.compile(rf"\b(?:0?([0-7]|12)(?:[:.]\d\d)?|({'|'.join(_NUMBERS)})) ?(?:a\.?m\b\.?|in the morning)", re.I)
_PORTUGUESE = re.compile(r"[ãõ]|\b(?:um|uma|em|com|onde|quero|jantar|almoçar|passear)\b", re.I)  # "no" is "in the"
_FREE_OF = re.compile(r"\b(\w+)-free\b", re.I)
_FEW_WORDS, _LONG_WORD = 5, 8


class Term(NamedTuple):
    text: str  # as it was written, or as it was mended
    topic: str | None  # None for a word that belongs to none
    wanted: bool
    is_extra: bool = False  # as the beer is in "live music with a beer"
    is_qualified: bool = False  # it follows an unwanted quality, as the sushi does in "not too expensive sushi"


def parse(wish: str, postings: Postings) -> list[Term]:
    text = _FREE_OF.sub(_without, _CLOCK.sub(_time_of_day, wish))
    if _PORTUGUESE.search(text):
        text = re.sub(r"\bno\b", "", text, flags=re.I)
    clauses = [split_words(clause) for clause in _CLAUSE_END.split(text)]
    is_short = sum(stem(word) not in _empty_words() for clause in clauses for word in clause) <= _FEW_WORDS
    is_short &= not _is_foreign({word for clause in clauses for word in clause})  # "je cherche" seeks no church
    mended = ([_mended(word, is_short, postings) for word in clause] for clause in clauses)
    terms = [term for clause in mended for term in _terms(clause)]
    if not any(term.wanted and _is_subject(term.topic) for term in terms):  # as there is in "lunch, no noisy bars"
        terms = [term._replace(wanted=True) if term.is_qualified else term for term in terms]
    return list(dict.fromkeys(terms))


def _is_foreign(words: set[str]) -> bool:
    english, *others = (len(words & _stop_words(language)) for language in _LANGUAGES)
    return max(others) > max(english, 1)


def _is_subject(topic: str | None) -> bool:
    return topic is not None and topics()[topic].among != "qualities"


def _without(free_of: re.Match[str]) -> str:
    """A word such as "smoke-free" is a negation, unless it has a topic of its own."""
    return free_of[0] if tuple(words_of(free_of[0])) in asked_by() else f"; no {free_of[1]};"


def _time_of_day(clock: re.Match[str]) -> str:
    hour = int(clock[1]) % 12 if clock[1] else _NUMBERS.index(clock[2].lower())
    return "open late" if hour < 5 else "open early"


def _terms(words: list[str]) -> list[Term]:
    terms: list[Term] = []
    scope, previous = _TURNS, None
    for text, meaning in _phrases(words):
        if meaning in (_NEGATIONS, _BEARINGS, _EXTRAS, _TURNS):
            scope = meaning
        elif meaning == _WANTING:
            scope = _TURNS if scope == _BEARINGS else scope
        elif meaning == _NEGATIONS_BEHIND:
            terms[-1:] = [term._replace(wanted=False) for term in terms[-1:]]
        elif meaning is None:
            if scope != _BEARINGS and stem(text) not in _empty_words() and not text.isdigit():
                terms.append(Term(text, None, scope != _NEGATIONS))
        # "Lunch near the cathedral" asks for no church, but "near the sea" does ask for the sea.
        elif meaning != _IDIOMS and (scope != _BEARINGS or topics()[meaning].among == "qualities"):
            follows_quality = previous in topics() and not _is_subject(previous)
            is_qualified = scope == _NEGATIONS and follows_quality and _is_subject(meaning)
            terms.append(Term(text, meaning, scope != _NEGATIONS, scope == _EXTRAS, is_qualified))
        previous = meaning
    return terms


def _phrases(words: list[str]) -> Iterator[tuple[str, str | None]]:
    """From left to right, the longest phrase that has a meaning: a topic's name, or the list of words that it is in."""
    meanings, stems, at = _meanings(), [stem(word) for word in words], 0
    while at < len(words):
        for end in range(min(at + LONGEST_PHRASE + 1, len(words)), at, -1):
            if meaning := meanings.get(tuple(words[at:end])) or asked_by().get(tuple(stems[at:end])):
                break
        else:
            meaning = asked_by().get((head_of(stems[at]) or "",))
        yield ("" if len(words[at]) == 1 and not words[at].isascii() else " ").join(words[at:end]), meaning
        at = end


def _mended(word: str, is_short: bool, postings: Postings) -> str:
    """A short word that no topic knows is more often an ordinary word than a slip, above all among many, or if the
    guide's reviews use it. A long slip can be common enough to be in those too."""
    root, is_long = stem(word), len(word) >= _LONG_WORD
    if len(word) < 4 or root in _empty_words() or root in _spelt() or (word,) in _meanings():
        return word
    if not (is_short or is_long):
        return word
    sources = {source for source, _, _ in postings.of(root)}
    if Source.NAME in sources or (sources and not is_long):
        return word
    most = 2 if is_long and not sources else 1
    return _nearest(root, _spelt(), most) or (not sources and _nearest(root, postings.name_words, most)) or word


def _nearest(root: str, words: Collection[str], most_slips: int) -> str | None:
    """Of those equally near, the one with most letters in common: "piza" is "pizza" rather than "pita"."""
    near = process.extract(root, words, scorer=OSA.distance, score_cutoff=most_slips, limit=None)
    likely = ((slips, -fuzz.ratio(root, word), word) for word, slips, _ in near if word[0] == root[0] and len(word) > 3)
    return min(likely, default=(0, 0, None))[2]


@cache
def _meanings() -> dict[Phrase, str]:
    lists = (_NEGATIONS, _NEGATIONS_BEHIND, _BEARINGS, _WANTING, _EXTRAS, _TURNS, _IDIOMS)
    return asked_by() | {tuple(split_words(phrase)): each for each in lists for phrase in each.split(", ")}


@cache
def _spelt() -> KeysView[str]:
    return dict.fromkeys(
        stem(word) for phrase in asked_by() for word in phrase if stem(word) not in _empty_words()
    ).keys()


@cache
def _stop_words(language: str) -> frozenset[str]:
    from stop_words import get_stop_words

    return frozenset(get_stop_words(language))


@cache
def _empty_words() -> frozenset[str]:
    listed = (word for language in _LANGUAGES for word in _stop_words(language))
    return frozenset(words_of(" ".join([*listed, _FILLERS, "が を は に の で と た い し て す る な か も"])))
