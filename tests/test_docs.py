"""The manual's links, paths and options are those of the code."""

import importlib
import re
from pathlib import Path

import pytest
import typer

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROGRAMS = {"crawl": "crawler.cli", "curate": "curation.cli", "recognize": "recognition.cli"}
FENCED = re.compile(r"^ *```.*?^ *```", re.S | re.M)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def code(page):
    """Each span in backticks, and each line of a code block."""
    blocks = FENCED.findall(page.read_text(encoding="utf-8"))
    return [*re.findall(r"`([^`]+)`", prose(page)), *(line for b in blocks for line in b.splitlines())]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    targets = [link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


@each_page
def test_links_and_anchors_resolve(page):
    assert not [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert not set(PAGES[1:]) - linked


@each_page
def test_paths_of_the_code_exist(page):
    path = r"(?<![\w/.])(?:menuset|crawler|curation|recognition|tests|benchmarks)/[\w/.]*"
    named = {found for text in code(page) for found in re.findall(path, text)}
    assert not [found for found in named if "NAME" not in found and not (ROOT / found).exists()]


@each_page
def test_commands_and_their_options_exist(page):
    unknown = []
    for text in code(page):
        for program, name, rest in re.findall(
            r"(?:^|&& )\s*(crawl|curate|recognize) ([a-z-]+)([^#&|]*)", text
        ):
            app = importlib.import_module(PROGRAMS[program]).app
            if not (command := typer.main.get_command(app).commands.get(name)):
                unknown.append(f"{program} {name}")
                continue
            options = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
            unknown += [f"{name} {flag}" for flag in re.findall(r"--[a-z-]+", rest) if flag not in options]
    assert not unknown
