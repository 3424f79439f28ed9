"""Words as they are matched: without case, accents or plural endings. It needs no model, and suits any language."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, in which each character is taken as a word
WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"
_PLURAL = re.compile(r"(?<=..[^s])s$")
_ENDING = re.compile(r"(?:(?<=..)ie|(?<=..[^aeiou])y|(?<=ch|sh|ss)e|(?<=.[xo])e)$")  # so that "bakery" meets "bakeries"


def split_words(text: str) -> list[str]:
    return re.findall(WORD, unicodedata.normalize("NFC", text).lower())


def words_of(text: str) -> list[str]:
    return [stem(word) for word in split_words(text)]


def stem(word: str) -> str:
    return _ENDING.sub(lambda ending: "" if ending[0] == "e" else "i", _PLURAL.sub("", without_accents(word)))


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
