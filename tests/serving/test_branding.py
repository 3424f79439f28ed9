"""The operator's name, previews of places, frames, and a path of the operator's site."""

import shutil
from base64 import b64encode
from html.parser import HTMLParser
from io import BytesIO

import polars as pl
import pytest
from PIL import Image, PngImagePlugin
from support.servers import eventually, serving
from support.tables import street

import nextstop

AWKWARD = '"><script>alert(1)</script> & {{ 7 * 7 }}'


def picture(size=(2000, 500)):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "somebody private")
    Image.new("RGB", size, "teal").save(file := BytesIO(), "PNG", pnginfo=notes)
    return file.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    places = street("ah", name=[AWKWARD, "Heikki's flat"], category=["Museum", "Home (private)"])
    return nextstop.Guide.create(
        tmp_path_factory.mktemp("branded") / "lane", places.with_columns(description=pl.lit(AWKWARD))
    ).path


@pytest.fixture
def guide(folder, tmp_path, database):
    opened = nextstop.Guide.open(shutil.copytree(folder, tmp_path / "lane"), database)
    yield opened
    opened.close()


def test_a_brand_is_changed_field_by_field_and_seen_by_other_processes(guide, database, cli, tmp_path):
    (logo := tmp_path / "logo.png").write_bytes(picture())
    guide.branding.set(title=" Visit  Lane ", colour="#1f63b8", contact="hello@lane.test", logo=logo)
    options = ["--database", database] if database else []
    brand = cli("brand", guide.path, "--colour", "", "--frame", "HTTPS://Lane.test:443/", "--json", *options).json
    assert (brand["title"], brand["colour"], brand["contact"]) == ("Visit Lane", None, "mailto:hello@lane.test")
    assert guide.branding.get().frames == ["https://lane.test"]
    assert Image.open(BytesIO(guide.branding.logo())).size == (512, 128)
    assert b"somebody private" not in guide.branding.logo()
    assert (guide.branding.set(logo=None).logo, guide.branding.logo()) == (None, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"colour": "red; x"}, "such as #1f63b8"),
        ({"privacy": "javascript:alert(1)"}, "such as https://"),
        ({"frames": ["https://a.test; script-src *"]}, "not an origin"),
        ({"title": "x" * 61}, "limit is 60"),
        ({"logo": b"<svg/>"}, "PNG, JPEG"),
        ({"titel": "Lane"}, "no option 'titel'"),
    ],
)
def test_a_bad_brand_changes_nothing(folder, change, message):
    branding = nextstop.Guide.open(folder).branding
    with pytest.raises(nextstop.RequestError, match=message):
        branding.set(welcome="Hello", **change)
    assert branding.get().welcome is None


class Head(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.previews, self.scripts = {}, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if "property" in attributes:
            self.previews[attributes["property"]] = attributes["content"]
        self.scripts += [attributes.get("src")] * (tag == "script")


def test_below_a_path_with_previews_and_frames(folder, tmp_path):
    with serving(shutil.copytree(folder, tmp_path / "lane"), "--base-path", "visit/guide") as server:
        stranger, brand = server.client(), {"title": "Lane", "logo": b64encode(picture()).decode()}
        assert server.url.endswith("/visit/guide")
        assert stranger.put("brand", json=brand).status_code == 401
        assert "frame-ancestors 'none'" in stranger.get(server.url).headers["content-security-policy"]
        server.operator.put("brand", json=brand | {"frames": ["https://lane.test"]}).raise_for_status()

        page = stranger.get(f"{server.url}/?place=a")
        head = Head(page.text)
        assert (head.previews["og:title"], head.previews["og:description"]) == (f"{AWKWARD} · Lane", AWKWARD)
        assert head.scripts == ["/visit/guide/static/traveller/main.js"]
        assert stranger.get(head.previews["og:image"]).headers["content-type"] == "image/png"
        assert stranger.get(f"{server.url}/?place=h").text == stranger.get(f"{server.url}/?place=none").text

        server.operator.put("places/a", json={"description": "寺" * 300, "image": "http://[x"}).raise_for_status()
        unspaced = "寺" * 199 + "…"
        assert eventually(lambda: Head(stranger.get(page.url).text).previews["og:description"] == unspaced)

        assert page.headers["content-security-policy"].endswith("frame-ancestors https://lane.test")
        assert "x-frame-options" not in page.headers
        operator = stranger.get(f"{server.url}/operator").headers
        assert operator["content-security-policy"].endswith("frame-ancestors 'none'")

        cookie = stranger.post("session?framed=true", headers={"x-forwarded-proto": "https"}).headers["set-cookie"]
        assert {"Path=/visit/guide/v1/", "SameSite=none", "Secure", "Partitioned"} <= set(cookie.split("; "))
        assert stranger.get(server.url.removesuffix("/visit/guide") + "/healthz").status_code == 200
