"""The map alone on a page that has the service's content security policy."""

_PAGE = """<!doctype html><html lang="en"><title>Map</title><meta name="viewport" content="width=device-width">
<link rel="icon" href="/static/shared/icon.svg"><link rel="stylesheet" href="/static/shared/base.css">
<link rel="stylesheet" href="/static/map/map.css"><div id="element"></div></html>"""
_CREATE = """async (name) => {
  const { createMap } = await import("/static/map/map.js");
  L.Map.addInitHook(function () { window.leaflet = this; });
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    window.written?.push(text);
    fillText.call(this, text, ...rest);
  };
  Object.assign(window, { taps: [], chosen: [] });
  element.style.height = "100vh";
  const guide = await (await fetch(`/v1/guides/${name}`)).json();
  window.map = createMap(element, guide, { onTap: (...at) => taps.push(at), onPlace: (id) => chosen.push(id) });
}"""


def open_map(page, server, name=None, painted=True):
    """The page then has `map`, Leaflet's own as `leaflet`, and the lists `taps` and `chosen`."""
    policy = server.client().get(server.url).headers["content-security-policy"]
    headers = {"content-type": "text/html", "content-security-policy": policy}
    page.route("**/bare", lambda route: route.fulfill(body=_PAGE, headers=headers), times=1)
    page.goto(f"{server.url}/bare")
    page.evaluate(_CREATE, name or server.name)
    if painted:
        page.wait_for_selector("[aria-busy=false]")


def look_at(page, point, zoom):
    """Returns the texts that are painted there."""
    page.evaluate(
        "([at, zoom]) => { window.written = []; leaflet.setView(at, zoom, {animate: false}); }", [point, zoom]
    )
    page.wait_for_selector("[aria-busy=false]")
    return page.evaluate("written")
