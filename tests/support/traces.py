"""Looking for words in every byte that a guide stores."""

import polars as pl
import sqlalchemy as sa

from nextstop.storage.log import schema


def traces(guide, *words):
    """The files and tables that hold any of the words. Parquet is compressed, so it is also read."""
    contents = {
        str(file.relative_to(guide.path)): file.read_bytes()
        + (repr(pl.read_parquet(file).rows()).encode() if file.suffix == ".parquet" else b"")
        for file in guide.path.rglob("*")
        if file.is_file()
    }
    with guide.log.reading() as connection:
        for table in schema.metadata.sorted_tables:
            contents[table.name] = repr(connection.execute(sa.select(table)).all()).encode()
    return {name for name, content in contents.items() if any(word.encode() in content for word in words)}
