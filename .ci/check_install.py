"""Run with the Python of an environment that has nextstop and no extra: the demo must serve its pages and answer."""

import json
import re
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = Path(sys.executable).with_name("nextstop")
browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())


def post(url, body):
    return json.load(browser.open(Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})))


def check_pages(address):
    web = CHECKOUT / "src/nextstop/service/web"
    for path in ("/", "/operator"):
        assert b"<title>" in browser.open(address + path).read()
    for file in (file for file in web.rglob("*") if file.is_file()):
        assert browser.open(f"{address}/static/{file.relative_to(web).as_posix()}").read() == file.read_bytes()
    assert b"Leaflet" in browser.open(f"{address}/static/leaflet/leaflet.js").read()


def check_answers(guide):
    post(f"{guide}/session", {})
    first = post(f"{guide}/recommend", {"at": None})["suggestions"][0]["place_id"]
    assert post(f"{guide}/feedback", {"event_id": "1", "place_id": first, "kind": "visit"})["recorded"]
    assert first not in [place["place_id"] for place in post(f"{guide}/recommend", {"at": None})["suggestions"]]
    assert post(f"{guide}/plan", {"start": first, "first_day": "2027-04-03"})["days"][0]["stops"]


def check_missing_extra(guide):
    ran = subprocess.run([COMMAND, "train", guide, "--model", "svd"], capture_output=True, text=True, cwd=guide)
    assert ran.returncode == 2, ran.stderr
    assert "pip install 'nextstop[baselines]'" in ran.stderr


def main():
    assert not Path(str(files("nextstop"))).is_relative_to(CHECKOUT), "this is the checkout, not an installed copy"
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [COMMAND, "demo", "--serve", "--no-browser", "--port", "0", "--keep", "helsinki"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as demo:
            try:
                address = next(found[0] for line in demo.stdout if (found := re.search(r"http://127\S+", line)))
                print(f"The installed demo was serving after {time.perf_counter() - started:.0f} s.")
                check_pages(address)
                check_answers(f"{address}/v1/guides/helsinki")
            finally:
                demo.terminate()
        check_missing_extra(Path(folder) / "helsinki")


if __name__ == "__main__":
    main()
