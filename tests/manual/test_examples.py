"""Each page's examples run, in order, as a reader would run them; and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import nextstop

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def commands(block):
    return [line for line in block.replace("\\\n", "").splitlines() if shlex.split(line, comments=True)]


@each_page
def test_the_examples_run(page, readers_folder, cli):
    names = {"nextstop": nextstop, "guide": nextstop.Guide.open("kyoto")}
    for block in (token for token in tokens(page) if token.type == "fence"):
        language, _, file = block.info.partition(" ")
        assert language, f"line {block.map[0] + 1} does not say what its block is"
        if file:
            Path(file).write_text(block.content, encoding="utf-8")
        elif language == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
        elif language == "sh":
            for line in commands(block.content):
                program, *arguments = shlex.split(line, comments=True)
                if program == "nextstop" and arguments[0] not in ("serve", "demo"):
                    ran = cli(*arguments)
                    assert ran.status == 0, f"{line}\n{ran.err}"


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_and_scripts_exist(page):
    for token in (child for parent in tokens(page) for child in parent.children or ()):
        target = token.attrGet("href") or token.attrGet("src")
        if target and "://" not in target:
            file, _, anchor = target.partition("#")
            linked = page.parent / file if file else page
            assert linked.exists(), target
            assert not anchor or anchor in anchors(linked), target
    for script in re.findall(r"\b(?:benchmarks|tests)/[\w/]+\.\w+", page.read_text(encoding="utf-8")):
        assert (ROOT / script).exists()
