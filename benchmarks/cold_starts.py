"""Time the demo with nothing compiled yet, and commands in a new process beside importing their libraries.

python benchmarks/cold_starts.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

RUNS = 7
NEXTSTOP = [sys.executable, "-m", "nextstop"]
_IMPORTS = "import cyclopts, numba, numpy, rich.table, safetensors"
# Numba imports its other half, and SciPy, before it runs any kernel, even one from its cache.
_READY = f"{_IMPORTS}; from numba.core.registry import cpu_target; cpu_target.target_context.refresh()"


def time_demo(guide: Path) -> None:
    began = time.perf_counter()
    command = [*NEXTSTOP, "demo", "--serve", "--no-browser", "--port", "0", "--keep", guide]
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


def time_commands(guide: Path) -> None:
    commands = {
        "importing the libraries": [sys.executable, "-c", _IMPORTS],
        "and letting Numba get ready": [sys.executable, "-c", _READY],
        "next": [*NEXTSTOP, "next", guide, "--user", "simulated-u3"],
        "stars": [*NEXTSTOP, "stars", guide, "Kiasma"],
        "route": [*NEXTSTOP, "route", guide, "Kiasma", "Ateneum"],
        "plan": [*NEXTSTOP, "plan", guide, "--start", "Kiasma", "--date", "2027-06-05"],
        "info": [*NEXTSTOP, "info", guide],
    }
    seconds = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - began)
    for name, runs in seconds.items():
        print(f"{name}: {statistics.median(runs):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = f"{folder}/compiled"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        time_demo(Path(folder) / "helsinki")
        time_commands(Path(folder) / "helsinki")


if __name__ == "__main__":
    main()
