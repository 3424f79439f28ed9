import itertools

import polars as pl
import pytest

from nextstop.importing.importer import import_into
from nextstop.importing.options import ImportOptions
from nextstop.importing.zones import local_times
from nextstop.storage.tables import Tables

PLACES = "place_id,name,lat,lon\na,Ateneum,60.170,24.944\nb,Kiasma,60.172,24.936\n"


class Imported:
    """An import's result, in the words of the files."""

    def __init__(self, tables, account):
        self.tables, self.account = tables, account
        self.places = {place["place_id"]: place for place in tables.places.to_dicts()}
        self.visits = tables.visits.with_columns(
            user_id=tables.users["user_id"].gather(tables.visits["user"]),
            place_id=tables.places["place_id"].gather(tables.visits["place"]),
            local=local_times(tables.visits).dt.to_string("%Y-%m-%d %H:%M:%S%.f"),
            utc=pl.col("instant").dt.to_string("%Y-%m-%d %H:%M:%S"),
        )
        for file in account.files:
            assert file.read == file.kept + file.updated + file.merged + file.skipped + file.left_out + file.rejected
        assert account.rejected == (0 if account.rejected_rows is None else len(account.rejected_rows))

    def __getitem__(self, column):
        return self.visits[column].to_list()

    @property
    def rejected(self):
        return [] if self.account.rejected_rows is None else self.account.rejected_rows.select("line", "column").rows()

    def assert_same_as(self, other):
        assert self.tables.timezone == other.tables.timezone
        for name in ("places", "users", "visits"):
            assert getattr(self.tables, name).rows() == getattr(other.tables, name).rows()


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes text or bytes to a new file."""
    folder, numbers = tmp_path_factory.mktemp("files"), itertools.count()

    def save(content, name="table.csv"):
        path = folder / f"{next(numbers)}-{name}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def imported(saved):
    """Imports paths, frames, or the content of files."""

    def run(places=PLACES, visits=None, into=None, **options):
        def source(given, name):
            if isinstance(given, list):
                return [source(each, name) for each in given]
            return saved(given, name) if isinstance(given, str | bytes) else given

        stored = into.tables if into else Tables.empty()
        sources = source(places, "places.csv"), source(visits, "visits.csv")
        return Imported(*import_into(stored, *sources, ImportOptions(**options)))

    return run
