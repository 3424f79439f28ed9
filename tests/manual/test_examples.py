"""Each page's examples run, in order, as a reader would run them; and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support.servers import KEY, serving

import nextstop
from nextstop.cli.app import build_app

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
ADDRESS = "http://127.0.0.1:8000"


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    return [token for token in tokens(page) if token.type == "fence"]


def commands(block):
    return [line for line in block.replace("\\\n", "").splitlines() if shlex.split(line, comments=True)]


class Terminal:
    """Runs `nextstop` and `curl`. A server is started only when a later line calls it, and on a free port."""

    def __init__(self, cli, stack):
        self._cli, self._stack, self._serve, self._server = cli, stack, None, None

    def run(self, line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "curl":
            self._curl(line)
        elif program == "nextstop" and arguments[0] in ("serve", "demo"):
            build_app().parse_args(arguments, exit_on_error=False)
            if arguments[0] == "serve" and not self._serve:
                self._serve = arguments[1:]
        elif program == "nextstop":
            ran = self._cli(*arguments)
            assert ran.status == 0, f"{line}\n{ran.err}"

    def _curl(self, line):
        if not shutil.which("curl"):
            pytest.skip("there is no curl on the PATH")
        assert ADDRESS in line, line
        self._server = self._server or self._stack.enter_context(serving(*self._serve))
        line = line.replace(ADDRESS, self._server.url).replace("curl", "curl --fail-with-body --noproxy '*'", 1)
        subprocess.run(line, shell=True, check=True, env=os.environ | {"NEXTSTOP_API_KEY": KEY})


@pytest.fixture
def terminal(readers_folder, cli):
    with ExitStack() as stack:
        yield Terminal(cli, stack)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, terminal):
    names = {"nextstop": nextstop, "guide": nextstop.Guide.open("kyoto")}
    for block in blocks(page):
        language, _, file = block.info.partition(" ")
        assert language, f"line {block.map[0] + 1} does not say what its block is"
        if file:
            Path(file).write_text(block.content, encoding="utf-8")
        elif language == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
        elif language == "sh":
            for line in commands(block.content):
                terminal.run(line)


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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
