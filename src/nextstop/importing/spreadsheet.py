"""CSV that a spreadsheet shows as it is, and never runs."""

import polars as pl

_TEXT = pl.col(pl.String)
_FORMULA = r"'*[=+\-@\t\r＝＋－＠]"  # an apostrophe before a formula gets one too, so that escaping can be undone


def escaped(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(_TEXT.str.replace(f"^({_FORMULA})", "'$1"))


def unescaped(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(_TEXT.str.replace(f"^'({_FORMULA})", "$1"))
