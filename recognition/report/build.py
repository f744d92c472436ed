"""`model.html`: the scores, the cases behind them, and the audit's finds."""

import json
from pathlib import Path

import pandas as pd

from curation.report.page import write_page
from curation.report.thumbnails import thumbnails
from curation.schemas import FEW_PHOTOS
from menuset.console import say
from recognition.audit.finding import NOT_FOOD, WRONG_DISH
from recognition.data.dataset import Dataset
from recognition.models.base import Model
from recognition.report.cases import scored_menus, surest_cases

MAX_FINDS = 24  # Of each kind.


def write_model_report(model: Model, dataset: Dataset, reports: Path) -> None:
    rows = dataset.scored_rows("test")
    menus = scored_menus(model, dataset, rows)
    good, bad = surest_cases(menus, right=True), surest_cases(menus, right=False)
    finds = _finds(dataset, reports / "audit.parquet")
    shown = [case.photo_id for case in (*good, *bad)]
    shown += [photo_id for each in finds.values() for photo_id in each["photo_id"].head(MAX_FINDS)]
    write_page(
        reports / "model.html",
        "recognition.report",
        "model.html",
        metrics=json.loads((reports / "metrics.json").read_bytes()),
        summary=model.details.get("summary", ""),
        manifest=dataset.release.manifest,
        photos=len(rows),
        few_photos=len(dataset.scored_rows("test", FEW_PHOTOS)),
        only_few_photos=dataset.main_config == FEW_PHOTOS,
        names=rows["name_key"].nunique(),
        menus=menus,
        good=good,
        bad=bad,
        finds=finds,
        max_finds=MAX_FINDS,
        pictures=thumbnails(dataset.release.shards(shown)),
    )
    say(f"Wrote {reports / 'model.html'}.")


def _finds(dataset: Dataset, path: Path) -> dict[str, pd.DataFrame]:
    """By kind, or nothing before an audit. One of an earlier release may list photos that are gone."""
    if not path.is_file():
        return {}
    finds = pd.read_parquet(path).merge(dataset.release.photos[["photo_id", "split"]].drop_duplicates())
    optional = ["restaurant_name", "source", "probable_dish", "probable_dish_id", "few_photos_split"]
    finds[optional] = finds.reindex(columns=optional).astype("str").fillna("")
    return {kind: finds[finds["finding"] == kind] for kind in (WRONG_DISH, NOT_FOOD)}
