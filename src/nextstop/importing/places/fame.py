"""Counts by Wikidata id, such as QRank's page views, for the places that have such an id."""

from os import PathLike

import polars as pl

from nextstop.core.arguments import checked_path
from nextstop.core.errors import InputError
from nextstop.core.wording import counted
from nextstop.importing.account import ImportAccount
from nextstop.importing.places.sources import put_source
from nextstop.importing.readers.frames import read_frame
from nextstop.storage.tables import Tables

_SOURCE = "fame"
_LINE = pl.col("line")
_ID = _LINE.str.extract(r"\b(Q\d+)\b")
_COUNT = pl.coalesce(  # the last cell, which a spreadsheet quotes if it groups the thousands
    _LINE.str.extract(r'"(\d{1,3}(?:,\d{3})+)"\s*$').str.replace_all(",", ""),
    _LINE.str.extract(r'[,;\s]"?(\d[\d.]*(?:[eE]\+?\d+)?)"?\s*$'),
).cast(pl.Float64, strict=False)


def add_fame(tables: Tables, sources: list[object], account: ImportAccount) -> Tables:
    """Only the guide's own ids are kept, since such a table has tens of millions."""
    linked = tables.places.select("place_id", "wikidata").drop_nulls()
    counts = pl.concat([_read(each, linked["wikidata"]) for each in sources]).group_by("wikidata").max()
    rows = linked.join(counts, "wikidata", maintain_order="left").drop("wikidata")
    if not len(rows):
        account.warnings.append(
            f"The table of fame changes nothing: it has no count for any of the guide's "
            f"{counted(len(linked), 'place')} with a Wikidata id. Import a map, or a column `wikidata`, first."
        )
        return tables
    account.notes.append(f"Fame was found for {len(rows):,} of the {counted(len(linked), 'place')} with a Wikidata id.")
    return put_source(tables, rows, _SOURCE)[0]


def _read(source: object, wanted: pl.Series) -> pl.DataFrame:
    name = str(source) if isinstance(source, str | PathLike) else "The frame of fame"
    try:
        rows = _lines(source).select(wikidata=_ID, fame=_COUNT).drop_nulls()
        if not len(rows.head(1).collect(engine="streaming")):
            raise InputError(f"{name} has no counts. Each line needs a Wikidata id and then a count, as in Q243,51200.")
        return rows.filter(pl.col("wikidata").is_in(wanted.implode())).collect(engine="streaming")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"Cannot read {name}: {str(error).splitlines()[0]}. Give CSV, gzipped or not, or Parquet."
        ) from error


def _lines(source: object) -> pl.LazyFrame:
    if not isinstance(source, str | PathLike):
        sheet = read_frame(source, "the frame of fame", "places")
        table = sheet.rows.select(sheet.headers).lazy()
    elif not (path := checked_path(source, InputError).absolute()).is_file():
        raise InputError(f"There is no file {source}. Check the path.")
    elif path.suffix.lower() == ".parquet":
        table = pl.scan_parquet(path, glob=False)
    else:
        schema = {"line": pl.String}
        return pl.scan_csv(
            path, has_header=False, separator="\x1f", quote_char=None, schema=schema, encoding="utf8-lossy", glob=False
        )
    return table.select(line=pl.concat_str(pl.all(), separator=","))
