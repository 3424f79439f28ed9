"""Words as they are matched: without case, accents or plural endings. It needs no model, and suits any language."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, in which each character is taken as a word
WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"
_ENDING = re.compile(r"(?<=...)(ies|es|(?<!s)s|y|e)$")


def split_words(text: str) -> list[str]:
    return re.findall(WORD, unicodedata.normalize("NFC", text).lower())


def words_of(text: str) -> list[str]:
    return [stem(word) for word in split_words(text)]


def stem(word: str) -> str:
    return _ENDING.sub("", without_accents(word))


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
