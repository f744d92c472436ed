"""The dataset card: a header for Hugging Face's loader, and a page for people."""

import io
import re
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from jinja2 import StrictUndefined, Template
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from curation.release.configs import Configs
from curation.release.labels import MOST_NAMED_CLASSES, class_names
from curation.release.reader import Release, split_rows
from curation.schemas import BY_MODEL, FEW_PHOTOS, IMAGE, REFERENCE
from menuset.tables import COUNT, NUMBER, TEXT

TITLE = "Restaurant dishes"
SUMMARY = "Photos of dishes, with the restaurants and menus that they belong to, built with menuset."
DTYPES = {TEXT: "string", NUMBER: "float64", COUNT: "int64", IMAGE: "image"}
MOST_LICENCES, LONGEST_TEXT = 20, 200
COLUMNS = ["origin", "license", "label_source", "pool_id", "dish_name", "restaurant_id", "restaurant_name"]
TEMPLATE = Path(__file__).with_name("card.md.jinja")


def dataset_card(release: Release, configs: Configs, content_id: str) -> str:
    manifest, photos, restaurants = release.manifest, release.photo_columns(COLUMNS), release.restaurants
    sources = {source["source"] for source in manifest["sources"]}
    page = Template(TEMPLATE.read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True).render(
        manifest=manifest,
        title=TITLE,
        summary=SUMMARY,
        configs=configs,
        has_labels=len(photos) > 0 and release.has_own_column("data", "label"),
        most_named_classes=MOST_NAMED_CLASSES,
        splits=split_rows(photos[["split", "few_photos_split", "pool_id", "restaurant_id"]]),
        links=int(photos["is_link"].sum()),
        web_photos=int((photos["origin"] == "web").sum()),
        matched=int((photos["label_source"] == BY_MODEL).sum()),
        licences=_licences(photos),
        has_osm=restaurants["osm_id"].notna().any() or any("osm" in source for source in sources),
        has_yelp=restaurants["yelp_id"].notna().any() or any("yelp" in source for source in sources),
        citation=citation(manifest),
        number="{:,}".format,
    )
    return f"---\n{_header(configs, _named_classes(release, photos), content_id)}---\n\n{page}\n"


def crawl_dates(manifest: dict[str, Any]) -> list[str]:
    return sorted(date for source in manifest["sources"] for date in source["dates"] or ())


def citation(manifest: dict[str, Any]) -> str:
    fields = {"title": TITLE, "version": manifest["version"], "note": "Built with menuset"}
    if dates := crawl_dates(manifest):
        fields["year"] = dates[-1][:4]
    lines = ",\n".join(f"  {key} = {{{value}}}" for key, value in fields.items())
    return f"@misc{{restaurant_dishes,\n{lines}\n}}"


def _named_classes(release: Release, photos: pd.DataFrame) -> dict[str, list[str]]:
    """The class names of each config whose `label` is a `ClassLabel`."""
    if not release.has_own_column("data", "label"):
        return {}
    photos = photos[["split", "dish_name", "restaurant_name"]].assign(label=release.labels)
    named: dict[str, Any] = {}
    for is_reference, rows in photos.groupby(photos["split"] == REFERENCE):
        if rows["label"].max() < MOST_NAMED_CLASSES:
            named |= dict.fromkeys(
                (FEW_PHOTOS, REFERENCE) if is_reference else ("default",), class_names(rows)
            )
    return named


def _header(configs: Configs, classes: dict[str, list[str]], content_id: str) -> str:
    header = {
        "pretty_name": TITLE,
        "license": "other",
        "task_categories": ["image-classification"],
        "tags": ["food", "menuset"],
        "configs": [
            {
                "config_name": name,
                "data_files": [{"split": p.split, "path": p.pattern} for p in parts],
                # The loader's cache goes by this header, and not by what the files hold.
                "description": f"Content {content_id}",
                **({"default": True} if name == FEW_PHOTOS and "default" not in configs else {}),
            }
            for name, parts in configs.items()
        ],
        "dataset_info": [
            {
                "config_name": name,
                "features": [_feature(column, classes.get(name)) for column in parts[0].schema],
                "splits": [{"name": p.split, "num_bytes": p.size, "num_examples": p.rows} for p in parts],
            }
            for name, parts in configs.items()
        ],
    }
    yaml, text = YAML(), io.StringIO()
    yaml.width = sys.maxsize  # Each name stays on its line.
    yaml.dump(header, text)
    return text.getvalue()


def _feature(column: pa.Field, classes: list[str] | None) -> dict[str, Any]:
    """Unquoted, a column or a dish called `no` or `on` is a boolean to the Hub's YAML 1.1."""
    dtype: object = DTYPES[column.type]
    if classes and column.name == "label":
        names = {str(label): DoubleQuotedScalarString(name) for label, name in enumerate(classes)}
        dtype = {"class_label": {"names": names}}
    return {"name": DoubleQuotedScalarString(column.name), "dtype": dtype}


def _licences(photos: pd.DataFrame) -> list[tuple[str, int]]:
    """The commonest, as Markdown, with their counts."""
    counts = photos.groupby(photos["license"].fillna("").str.strip()).size()
    counts = counts.sort_values(ascending=False, kind="stable")
    rows = [(_literal(str(name)) or "None stated", count) for name, count in counts[:MOST_LICENCES].items()]
    if len(rest := counts[MOST_LICENCES:]):
        rows.append((f"{len(rest):,} others", rest.sum()))
    return rows


def _literal(text: str) -> str:
    """Scraped text for a table's cell. Only in a code span does a bare URL not become a link."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:LONGEST_TEXT]).split())
    line = re.sub(r"\\*\|", r"\\|", line.replace("`", "'"))
    return line and f"`{line}`"
