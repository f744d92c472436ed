"""How many of the food photos that a visitor sees on restaurants' sites are collected.

Usage: python benchmarks/site_photos.py see|crawl|score SITES TOOLS FOLDER

SITES and TOOLS are as for sites.py. Run it without a network, since a site's script can ask for any address.
`see` opens each site's pages in a browser, with none of the crawler's code, and numbers the pictures that
load on contact sheets in FOLDER. Write the numbers of those that show a dish to FOLDER/food.txt, as
`3 7-12`. `crawl` crawls the sites. `score` compares, and draws sheets of the photos that captions filed and
of what was collected though the browser did not load it.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import Browser, Error, sync_playwright
from sites import serve, share

from crawler.snapshot.collect import collect_as_crawled
from menuset.workspace import Workspace

MAX_PAGES = 20
MIN_SIDE = 100
SAME_PICTURE = 0.98  # The correlation of two thumbnails.
CELL, COLUMNS, ROWS = 130, 14, 10
SCROLL = """async () => {
  for (const image of document.images) image.loading = "eager";
  for (let y = 0; y < Math.min(document.body.scrollHeight, 20000); y += 900) {
    scrollTo({top: y, behavior: "instant"});
    await new Promise((done) => setTimeout(done, 40));
  }
  return [...document.querySelectorAll("a[href]")].map((link) => String(link.href).split("#")[0]);
}"""


def loaded_pictures(browser: Browser, home: str) -> set[str]:
    loaded, waiting = set(), [home]
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.on("request", lambda request: request.resource_type == "image" and loaded.add(request.url))
    for number, url in enumerate(waiting):
        if number == MAX_PAGES:
            break
        with suppress(Error):
            page.goto(url, timeout=15_000)
            for link in page.evaluate(SCROLL):
                is_page = Path(urlsplit(link).path).suffix in ("", ".html", ".htm")
                if is_page and link.startswith(home) and "/_/" not in link and link not in waiting:
                    waiting.append(link)
            page.wait_for_timeout(300)
    page.close()
    return loaded


def opened(site: Path, url: str) -> Image.Image | None:
    """Small, and only if it is large enough to be a photo."""
    with suppress(OSError, ValueError):
        image = Image.open(BytesIO((site / unquote(urlsplit(url).path).lstrip("/")).read_bytes()))
        if min(image.size) >= MIN_SIDE:
            image.thumbnail((2 * CELL, 2 * CELL))
            image = ImageOps.exif_transpose(image).convert("RGBA")
            return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image).convert("RGB")
    return None


def look_of(image: Image.Image) -> np.ndarray:
    pixels = np.asarray(image.convert("L").resize((16, 16)), float).ravel()
    return (pixels - pixels.mean()) / (np.linalg.norm(pixels - pixels.mean()) or 1)


def draw_sheets(pictures: list[tuple[str, Image.Image]], stem: Path, scale: int = 1) -> None:
    cell, columns, count = CELL * scale, COLUMNS // scale, COLUMNS * ROWS // scale**2
    for first in range(0, len(pictures), count):
        sheet = Image.new("RGB", (columns * cell, ROWS * CELL), "white")
        for place, (label, image) in enumerate(pictures[first : first + count]):
            x, y = place % columns * cell, place // columns * cell
            sheet.paste(ImageOps.contain(image, (cell - 3, cell - 3)), (x, y))
            ImageDraw.Draw(sheet).text((x, y), label, "yellow", font_size=16, stroke_width=2, stroke_fill=0)
        sheet.save(f"{stem}-{first // count}.png")


def see(homes: dict[Path, str], folder: Path) -> None:
    seen, pictures = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for site, home in homes.items():
            looks: list[np.ndarray] = []
            for url in sorted(loaded_pictures(browser, home)):
                image = opened(site, url)
                if image and all(look @ look_of(image) < SAME_PICTURE for look in looks):
                    looks.append(look_of(image))
                    pictures.append((str(len(seen)), image))
                    seen.append({"site": site.name, "url": url, "look": looks[-1].tolist()})
    (folder / "seen.json").write_text(json.dumps(seen))
    draw_sheets(pictures, folder / "seen")


def crawl(homes: dict[Path, str], folder: Path) -> None:
    subprocess.run(["crawl", "site", *homes.values(), "--name", "sites", "--delay", "0"], cwd=folder)


def score(homes: dict[Path, str], folder: Path) -> None:
    collect_as_crawled(workspace := Workspace(folder))
    photos = pd.read_parquet(workspace.snapshot / "photos.parquet")
    seen = json.loads((folder / "seen.json").read_text())
    spans = (word.split("-") for word in (folder / "food.txt").read_text().split())
    food = {number for span in spans for number in range(int(span[0]), int(span[-1]) + 1)}
    totals: Counter[str] = Counter()
    filed, unseen, shares = [], [], []
    for site, home in homes.items():
        looks = {n: np.array(each["look"]) for n, each in enumerate(seen) if each["site"] == site.name}
        found, tagged = set(), set()
        for photo in photos[photos["source"].str.startswith(home)].drop_duplicates("photo_id").itertuples():
            if not (image := opened(site, photo.source)):
                totals["small"] += 1
                continue
            same = {n for n, look in looks.items() if look @ look_of(image) >= SAME_PICTURE}
            found |= same
            tagged |= same if photo.label_source == "menu" else set()
            if not same:
                unseen.append((str(len(unseen)), image))
            if photo.label_source == "caption":
                print(f"  filed {len(filed)}: {photo.raw_name} | {photo.caption} | {photo.source[-40:]}")
                filed.append((f"{len(filed)} {photo.raw_name[:26]}", image))
        true = food & looks.keys()
        shares += [len(found & true) / len(true)] if true else []
        totals.update(food=len(true), collected=len(found & true), beside_a_dish=len(tagged & true))
        totals.update(other=len(looks) - len(true), other_collected=len(found - true))
        print(f"{site.name}: {len(found & true)} of {len(true)}. Missed: {sorted(true - found)}.", end=" ")
        print(f"No food: {sorted(found - true)}")
    draw_sheets(filed, folder / "filed", scale=2)
    draw_sheets(unseen, folder / "not-loaded")
    print(dict(totals), f"not loaded: {len(unseen)}, sites with food: {len(shares)}")
    print(f"{share(totals['collected'], totals['food'])}, a site's mean {share(sum(shares), len(shares))}")


if __name__ == "__main__":
    sites, tools, folder = (Path(argument).resolve() for argument in sys.argv[2:])
    folder.mkdir(parents=True, exist_ok=True)
    homes = {site: serve(site, tools) for site in sorted(sites.iterdir()) if site.is_dir()}
    {"see": see, "crawl": crawl, "score": score}[sys.argv[1]](homes, folder)
