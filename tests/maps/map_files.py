"""Small OpenStreetMap files, with positions in metres north and east of a point on the equator."""

from xml.sax.saxutils import quoteattr

METRES_PER_DEGREE = 111_195


def point(north, east):
    return north / METRES_PER_DEGREE, 30 + east / METRES_PER_DEGREE


class Sketch:
    def __init__(self):
        self.nodes, self.ways, self.relations = {}, [], []

    def node(self, north, east, tags=None):
        return self.nodes.setdefault((north, east), (len(self.nodes) + 1, tags or {}))[0]

    def way(self, corners, tags=None):
        self.ways.append(("".join(f'<nd ref="{self.node(*corner)}"/>' for corner in corners), tags or {}))
        return len(self.ways)

    def square(self, north, east, half, tags=None):
        signs = [(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]
        return self.way([(north + up * half, east + right * half) for up, right in signs], tags)

    def street(self, north, west, east, **tags):
        """From west to east, with a node every 10 m."""
        self.way([(north, at) for at in range(west, east + 1, 10)], {"highway": "residential"} | tags)

    def area(self, way, tags):
        self.relations.append((f'<member type="way" ref="{way}" role="outer"/>', {"type": "multipolygon"} | tags))

    def save(self, folder, nodes_last=False):
        def tagged(tags):
            return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())

        nodes = [
            '<node id="{}" lat="{:.7f}" lon="{:.7f}">{}</node>'.format(number, *point(*at), tagged(tags))
            for at, (number, tags) in self.nodes.items()
        ]
        rest = [
            f'<{kind} id="{number}">{members}{tagged(tags)}</{kind}>'
            for kind, objects in (("way", self.ways), ("relation", self.relations))
            for number, (members, tags) in enumerate(objects, 1)
        ]
        path = folder / "town.osm"
        body = "".join(rest + nodes[::-1] if nodes_last else nodes + rest)
        path.write_text(f'<osm version="0.6">{body}</osm>', encoding="utf-8")
        return path
