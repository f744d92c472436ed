"""Precision and recall of distinct dish names on saved restaurant pages.

Usage: python benchmarks/extraction.py PAGES [LABELS]

PAGES holds the pages and EXPECTED.tsv. LABELS holds `<page>.txt`, one name a line, for free-text pages.
"""

import csv
import html
import json
import re
import sys
from pathlib import Path

from crawler.extract import read_page
from crawler.extract.markup import soup_of

JSON_LD = re.compile(rb"<script[^>]*ld\+json.*?</script>", re.S)


def key(name: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"<[^>]*>", " ", html.unescape(name)).casefold()))


def true_names(page: Path, basis: str, labels: Path | None) -> set[str] | None:
    """The names by the page's own markup, read without the extractor. None where nothing lists them."""
    soup = soup_of(page.read_bytes())
    names: list[str] = []
    if basis.startswith("css "):
        names = [tag.get_text() for tag in soup.select(basis.removeprefix("css "))]
    elif basis.startswith("JSON-LD"):
        for script in soup.select("script[type='application/ld+json']"):
            json.loads(
                script.text, object_hook=lambda o: o.get("@type") == "MenuItem" and names.append(o["name"])
            )
    elif basis == "free text":
        if not labels:
            return None
        names = (labels / f"{page.stem}.txt").read_text(encoding="utf-8").splitlines()
    return set(map(key, names))


def found_names(content: bytes, builders: bool) -> set[str]:
    return {key(item.name) for item in read_page(content, "https://example.com/", builders=builders).items}


def score(found: set[str], truth: set[str]) -> str:
    if not (found and truth):
        return f"{len(found)} found"
    return f"{len(found & truth) / len(found):.0%} / {len(found & truth) / len(truth):.0%}"


def main(pages: Path, labels: Path | None = None) -> None:
    print("| Page | Names | Builders on | Builders off |\n|---|---|---|---|")
    for row in csv.DictReader(
        (pages / "EXPECTED.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"
    ):
        page = pages / row["file"]
        if (truth := true_names(page, row["basis"], labels)) is None:
            continue
        versions = [(page.stem, page.read_bytes(), truth)]
        if row["basis"].startswith("JSON-LD"):
            visible = JSON_LD.sub(b"", page.read_bytes())
            lines = {key(text) for text in soup_of(visible).stripped_strings}
            versions.append((f"{page.stem}, JSON-LD removed", visible, truth & lines))
        for name, content, names in versions:
            on, off = (score(found_names(content, builders), names) for builders in (True, False))
            print(f"| {name} | {len(names)} | {on} | {off} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
