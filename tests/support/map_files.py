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

    def area(self, way, tags, holes=()):
        roles = {way: "outer"} | dict.fromkeys(holes, "inner")
        members = "".join(f'<member type="way" ref="{ref}" role="{role}"/>' for ref, role in roles.items())
        self.relations.append((members, {"type": "multipolygon"} | tags))

    def save(self, folder, nodes_last=False, cut_to=None):
        """`cut_to` is south, west, north and east: the file states these bounds, and has no node beyond them."""

        def tagged(tags):
            return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())

        nodes = [
            '<node id="{}" lat="{:.7f}" lon="{:.7f}">{}</node>'.format(number, *point(*at), tagged(tags))
            for at, (number, tags) in self.nodes.items()
            if not cut_to or (cut_to[0] <= at[0] <= cut_to[2] and cut_to[1] <= at[1] <= cut_to[3])
        ]
        rest = [
            f'<{kind} id="{number}">{members}{tagged(tags)}</{kind}>'
            for kind, objects in (("way", self.ways), ("relation", self.relations))
            for number, (members, tags) in enumerate(objects, 1)
        ]
        path = folder / "town.osm"
        body = "".join(rest + nodes[::-1] if nodes_last else nodes + rest)
        if cut_to:
            corners = (*point(*cut_to[:2]), *point(*cut_to[2:]))
            body = '<bounds minlat="{:.7f}" minlon="{:.7f}" maxlat="{:.7f}" maxlon="{:.7f}"/>'.format(*corners) + body
        path.write_text(f'<osm version="0.6">{body}</osm>', encoding="utf-8")
        return path
