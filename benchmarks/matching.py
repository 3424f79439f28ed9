"""Import a map and then a table without ids, and print what became of each row, for a reader to judge.

python benchmarks/matching.py city.osm.pbf listings.csv
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import nextstop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", type=Path)
    parser.add_argument("table", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        account = nextstop.Guide.create(folder, args.map).add(args.table, source="editors", dry_run=True)
    for change in account.changes:
        print(f"{change.change:9} {change.name} | {change.other_name}")
    [file] = account.files
    print(f"{file.read} rows: {dict(Counter(change.change for change in account.changes))}")
    print(f"hours not read: {list(file.unread_hours.values())}")


if __name__ == "__main__":
    main()
