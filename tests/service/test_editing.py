"""Editing places over HTTP."""

import base64
from io import BytesIO

from PIL import Image


def png():
    Image.new("RGBA", (40, 30), "teal").save(written := BytesIO(), "PNG")
    return written.getvalue()


def test_only_the_operator_may_use_the_editor(server):
    paths = server.operator.get(f"{server.url}/openapi.json").json()["paths"]
    routes = [(method, path.partition("{guide}/")[2]) for path in paths if "/editor/" in path for method in paths[path]]
    assert len(routes) > 10
    for client, status in ((server.client(), 401), (server.visitor(), 403)):
        assert {client.request(method, path, json={"place": "p1"}).status_code for method, path in routes} == {status}


def test_http_gives_the_librarys_answers(server):
    def post(operation, **body):
        return server.operator.post(f"editor/{operation}", json=body)

    changed = post("change", place="p1", fields={"phone": "+358 1", "names": {"de": "Eins"}}).json()
    assert changed == server.town.editor.details("p1")
    assert post("revert", place="p1", fields=["names.de"]).json()["names"] == {}
    assert "Did you mean 'phone'" in post("change", place="p1", fields={"phoen": "1"}).json()["error"]
    assert post("add", name="Kiosk", fields={"name": "Other"}).status_code == 200
    image = post("set_photo", place="p1", photo=base64.b64encode(png()).decode(), credit="Ann").json()["fields"][
        "image"
    ]
    assert Image.open(BytesIO(server.client().get(image["value"]).content)).format == "JPEG"
    assert server.client().get(f"photos/{'0' * 32}.jpg").status_code == 404
    assert server.operator.get("editor/todo").json() == server.town.editor.todo()


def test_a_place_sent_back_whole_is_edited_only_where_it_differs(server):
    place = server.operator.get("places/p2").json()
    server.operator.put("places/p2", json=place | {"description": "Ours"}).raise_for_status()
    assert [each["changes"] for each in server.town.editor.history("p2")] == [{"description": "Ours"}]
