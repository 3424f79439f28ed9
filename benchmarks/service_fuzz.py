"""Whether Schemathesis finds a 5xx, or an answer of the wrong shape: as the operator, then as a visitor.

    python benchmarks/service_fuzz.py GUIDE [--database URL] [--examples 100] [--seed 0]

GUIDE is copied.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.fuzzing import fuzz
from support.servers import KEY, serving


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guide", type=Path)
    parser.add_argument("--database", help="a PostgreSQL URL")
    parser.add_argument("--examples", default="100", help="for each operation")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        guide = shutil.copytree(options.guide, Path(folder) / "guide")
        with serving(
            guide, "--rate-factor", 0, *(["--database", options.database] if options.database else [])
        ) as server:
            chosen = ["-n", options.examples, "--seed", options.seed, "--phases", "examples,coverage,fuzzing"]
            failed = False
            for bearer in (KEY, server.operator.post("users/fuzzer/token").json()["token"]):
                ran = fuzz(server, Path(folder), bearer, chosen)
                print(ran.stdout, ran.stderr, flush=True)
                failed |= bool(ran.returncode)
    sys.exit(failed)


if __name__ == "__main__":
    main()
