"""Lists over HTTP, scored live and logged, beside an endpoint that does nothing on the same server. Needs wrk.

    python benchmarks/service_lists.py GUIDE                      # rates and latency
    python benchmarks/service_lists.py GUIDE --requests 1000000   # memory

GUIDE is a trained guide, which is copied. The requests are for each of its stored visitors in turn.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

import nextstop

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.servers import KEY, serving

SUMMARY = """
done = function(summary, latency)
  local failed = summary.errors.status + summary.errors.timeout + summary.errors.read + summary.errors.connect
  io.write(string.format('{"requests": %d, "seconds": %f, "median": %f, "p99": %f, "most": %f, "failed": %d}\\n',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    latency.max / 1e3, failed))
end
"""
LISTS = """
local requests, turn = {}, 0
init = function()
  local headers = {["Authorization"] = "Bearer %s", ["Content-Type"] = "application/json"}
  for body in io.lines("bodies") do table.insert(requests, wrk.format("POST", nil, headers, body)) end
end
request = function()
  turn = turn %% #requests + 1
  return requests[turn]
end
"""


def wrk(url, script, folder, seconds):
    (folder / "script.lua").write_text(script + SUMMARY)
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", "script.lua", url]
    run = json.loads(subprocess.check_output(command, cwd=folder, text=True).splitlines()[-1])
    if run["failed"]:
        sys.exit(f"{run['failed']} requests failed")
    return run | {"rate": run["requests"] / run["seconds"]}


def speed(nothing, lists, rounds, seconds):
    """The two take turns, so that a change in the machine's pace falls on both."""
    runs = [(nothing(seconds), lists(seconds)) for _ in range(rounds)]
    print("nothing/s  lists/s  ratio  median ms  p99 ms  p99/median  slowest ms")
    rows = [
        (idle["rate"], rate, rate / idle["rate"], usual, p99, p99 / usual, most)
        for idle, run in runs
        for rate, usual, p99, most in [map(run.get, ("rate", "median", "p99", "most"))]
    ]
    for row, note in [*((row, "") for row in rows), (map(median, zip(*rows, strict=True)), "  (medians)")]:
        print("{:9,.0f} {:8,.0f} {:6.3f} {:10.1f} {:7.1f} {:11.1f} {:11.0f}".format(*row) + note)
    return sum(run["requests"] for _, run in runs)


def memory(server, lists, requests):
    """A worker's own memory leaves out the files that it maps, which the system takes back as it likes."""
    print(" requests  own MB of each worker  PSS MB of all processes")
    done = 0
    for tenth in range(11):
        while done < tenth * requests / 10:
            done += lists(2)["requests"]
        sizes = (worker.memory_info() for worker in server.workers())
        own = "  ".join(f"{(size.rss - size.shared) / 1e6:.1f}" for size in sizes)
        everything = sum(process.memory_full_info().pss for process in server.family()) / 1e6
        print(f"{done:9,}  {own:>21}  {everything:23.1f}", flush=True)
    return done


def sharing(server, guide):
    """A page that two processes map counts half in the PSS of each."""
    for worker in server.workers():
        arrays = [each for each in worker.memory_maps() if each.path.startswith(str(guide / "parts"))]
        resident, share, copied = (sum(getattr(a, name) for a in arrays) / 1e6 for name in ("rss", "pss", "anonymous"))
        print(f"A worker's arrays: {resident:.1f} MB resident, PSS {share:.1f} MB, {copied:.1f} MB copied")


def settled(server):
    """Wait until the planner and the upkeep have loaded."""
    time.sleep(5)
    while sum(process.cpu_percent(0.2) for process in server.family() if process.status() != psutil.STATUS_ZOMBIE) > 15:
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guide", type=Path)
    parser.add_argument("--workers", default=2)
    parser.add_argument("--database", help="a PostgreSQL URL")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--requests", type=int, help="watch memory over this many")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        guide = nextstop.Guide.open(shutil.copytree(options.guide, folder / "guide"), options.database)
        users = list(guide.loaded_version().snapshot.users)
        bodies = (json.dumps({"user": user}) for user in users[:: 1 + len(users) // 20_000])
        (folder / "bodies").write_text("\n".join(bodies))
        path, database = guide.path, ["--database", options.database] if options.database else []
        del guide  # or this process would share the arrays too
        with serving(path, "--workers", options.workers, *database) as server:

            def lists(seconds):
                return wrk(f"{server.url}/v1/guides/guide/recommend", LISTS % KEY, folder, seconds)

            def nothing(seconds):
                return wrk(f"{server.url}/healthz", "", folder, seconds)

            settled(server)
            began, warming = time.time(), lists(3)
            if options.requests:
                answered = memory(server, lists, options.requests)
            else:
                answered = speed(nothing, lists, options.rounds, options.seconds)
            sharing(server, path)
        log = nextstop.Guide.open(path, options.database).log
        [(logged,)] = log.query("SELECT count(*) FROM {log}lists WHERE time > ?", (began,))
        print(f"{answered + warming['requests']:,} lists answered, {logged:,} in the log, up to its limit")


if __name__ == "__main__":
    main()
