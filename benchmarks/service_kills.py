"""Whether SIGKILL under load loses an acknowledged event, or counts one twice.

    python benchmarks/service_kills.py GUIDE [--database URL] [--kills 20]

GUIDE is copied. Some lives are long enough for the kill to fall on a refresh of the crowd or a round of learning.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.killing import kill_under_load


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guide", type=Path)
    parser.add_argument("--database", help="the URL of an empty PostgreSQL database")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--longest", type=float, default=10, help="seconds of load before a kill")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        guide = shutil.copytree(options.guide, Path(folder) / "guide")
        account = kill_under_load(guide, options.kills, (0.1, options.longest), options.database)
    for name, figure in account._asdict().items():
        print(f"{name.replace('_', ' ')}: {figure:,}")
    sys.exit(bool(account.lost or account.doubled))


if __name__ == "__main__":
    main()
