"""Time the demo with nothing compiled yet.

python benchmarks/demo_start.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx


def time_demo(guide: Path) -> None:
    began = time.perf_counter()
    command = [sys.executable, "-m", "nextstop", "demo", "--serve", "--no-browser", "--port", "0", "--keep", guide]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as demo:
        try:
            address = next(line for line in demo.stdout if line.startswith("The map")).split()[-1]
            print(f"demo, serving: {time.perf_counter() - began:.1f} s")
            client = httpx.Client(base_url=f"{address}/v1/guides/{guide.name}", trust_env=False, timeout=120)
            for path, body in {"recommend": {}, "plan": {"start": "Kiasma", "first_day": "2027-06-05"}}.items():
                client.post(path, json=body).raise_for_status()
                print(f"demo, first {path}: {time.perf_counter() - began:.1f} s")
        finally:
            demo.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = f"{folder}/compiled"
        time_demo(Path(folder) / "helsinki")


if __name__ == "__main__":
    main()
