"""What an import must not bring back: erased visitors, their homes, and visits that were removed."""

from dataclasses import dataclass

import polars as pl

from nextstop.core.wording import counted
from nextstop.importing.sheet import Sheet, printable
from nextstop.storage.log.tombstones import tombstone_name, visit_name
from nextstop.storage.tables import ERASED


@dataclass(frozen=True)
class Forgotten:
    """All is known by hashes, keyed by the guide's identity."""

    identity: str
    erased: dict[str, float]  # of each visitor, the instant up to which their rows stay out
    removed: dict[str, set[str]]  # each visitor's visits, under their own id

    def erased_until(self, user: str) -> float | None:
        return self.erased.get(tombstone_name(self.identity, user))

    def leave_out_homes(self, sheet: Sheet, known: pl.Series) -> None:
        """`known` are the ids of the guide's places. A home that the operator has added again is welcome."""
        homes = set(known.filter(known.str.starts_with(ERASED)))
        if homes and "place_id" in sheet.columns:
            ids = printable(sheet.rows[sheet.columns["place_id"]]).str.strip_chars()
            new = ids.filter(~ids.is_in(known.implode())).drop_nulls().unique()
            gone = [place for place in new if ERASED + tombstone_name(self.identity, place) in homes]
            if count := int((is_gone := ids.is_in(gone).fill_null(False)).sum()):
                sheet.rows, sheet.account.skipped = sheet.rows.filter(~is_gone), sheet.account.skipped + count
                sheet.notes.append(f"{sheet.account.name}: {counted(count, 'row')} skipped, of homes erased since.")

    def kept_visits(self, sheet: Sheet, rows: pl.DataFrame) -> pl.DataFrame:
        seconds = pl.col("instant").dt.epoch("us") / 1e6
        if self.erased:
            until = {user: at for user in rows["user_id"].unique() if (at := self.erased_until(user)) is not None}
            erased_at = pl.col("user_id").replace_strict(until, default=None, return_dtype=pl.Float64)
            rows = _skipped(sheet, rows, seconds <= erased_at, "of visitors erased since")
        if self.removed:
            own = rows.with_row_index("at").filter(pl.col("user_id").is_in(list(self.removed)))
            removed = [
                at
                for at, user, place, instant in own.select("at", "user_id", "place_id", seconds).iter_rows()
                if visit_name(self.identity, user, place, instant) in self.removed[user]
            ]
            rows = _skipped(sheet, rows, pl.int_range(pl.len()).is_in(removed), "which visitors have removed")
        return rows


def _skipped(sheet: Sheet, rows: pl.DataFrame, which: pl.Expr, why: str) -> pl.DataFrame:
    kept = rows.remove(which)
    if left_out := len(rows) - len(kept):
        sheet.account.skipped += left_out
        sheet.notes.append(f"{sheet.account.name}: {counted(left_out, 'visit')} skipped, {why}.")
    return kept
