"""`nextstop brand`."""

from dataclasses import asdict
from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json, Several
from nextstop.cli.output import print_json, print_table
from nextstop.guide import Guide


def run(
    guide: Path,
    /,
    *,
    title: str | None = None,
    welcome: str | None = None,
    colour: str | None = None,
    logo: str | None = None,
    privacy: str | None = None,
    contact: str | None = None,
    frame: Several = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Put your name on the traveller's page, or show what is on it. An empty value, "", removes one.

    Args:
        guide: The guide's folder.
        title: The guide's name, in place of its folder's.
        welcome: One line above the first list.
        colour: Of buttons and links, such as "#1f63b8".
        logo: A PNG, JPEG, WebP or GIF file.
        privacy: The address of your privacy notice.
        contact: An email address, or the address of a page.
        frame: A site that may show the page in a frame, such as https://www.example.org. Repeat it for each.
    """
    branding = Guide.open(guide, database).branding
    texts = {"title": title, "welcome": welcome, "colour": colour, "privacy": privacy, "contact": contact}
    changes = {name: value for name, value in (texts | {"logo": logo, "frames": frame}).items() if value is not None}
    brand = asdict(branding.set(**changes) if changes else branding.get())
    if json:
        print_json(brand)
    else:
        print_table(["brand", ""], (brand | {"frames": " ".join(brand["frames"])}).items())
