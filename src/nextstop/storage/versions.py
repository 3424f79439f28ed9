"""The versions of the parts that follow from a guide's tables. A part of another version is rebuilt on opening.

Raise a number when what the part holds changes its meaning. New fields of `Places`, and new signals or arrays of the
crowd, are noticed without that.
"""

from dataclasses import fields

from nextstop.core.places import Places

# In order: each is made from those before it.
PART_VERSIONS = {
    "tables": " ".join(["2", *(field.name for field in fields(Places))]),  # the arrays beside the Parquet files
    "text": "1",
    "search": "3",
    "crowd": "1",
}
