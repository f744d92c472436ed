"""The `report` stage."""

from collections.abc import Collection
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crawler.snapshot.findings import read_findings
from crawler.store.crawl import all_crawls
from crawler.store.locator import crawl_shards
from curation.reasons import Reason
from curation.release.reader import Release
from curation.report.charts import histogram, place_plot
from curation.report.examples import DESCRIBED_BY, NOUNS, Examples, sample
from curation.report.figures import census, mended_names, split_sizes
from curation.report.page import write_page
from curation.report.restaurants import restaurant_groups
from curation.report.thumbnails import Thumbnail, thumbnails
from curation.schemas import BY_MODEL, REFERENCE, STAGE_SCHEMAS
from curation.stages.batch import is_untagged
from curation.stages.runner import all_rejects, photos_file, stage_photos, stage_tables
from menuset.console import say
from menuset.tables import read_pieces
from menuset.workspace import Workspace

MENDED_NAMES = 30
COMMON_WORDS = 10
CENSUS_COLUMNS = ["restaurant_id", "dish_id", "dish_name", "name_key"]
FINAL_COLUMNS = [
    "photo_id",
    "source",
    "raw_name",
    "width",
    "height",
    "label_source",
    "split",
    "few_photos_split",
]


def build_report(workspace: Workspace) -> None:
    release, page = Release(workspace.release), workspace.reports / "index.html"
    rejects = all_rejects(workspace)
    examples = Examples(rejects, partial(_photo_rows, workspace))
    compared = {
        when: census(_tagged(stage_photos(workspace, stage, CENSUS_COLUMNS)))
        for when, stage in (("Before dedupe", "images"), ("After dedupe", "dedupe"))
    }
    mended = mended_names(stage_tables(workspace, "text", ["dish_id", "raw_name", "dish_name"]))
    groups = restaurant_groups(
        stage_tables(workspace, None, ["restaurant_id", "photo_id"]),
        read_findings(workspace.snapshot),
        rejects,
    )
    final = stage_photos(workspace, "split", [*CENSUS_COLUMNS, *FINAL_COLUMNS])
    untagged, with_photos = examples.untagged(final[is_untagged(final)]), final["restaurant_id"].unique()
    untagged_count, final = int(is_untagged(final).sum()), _tagged(final)
    kept, rejected = examples.kept(final), examples.rejected()
    final = final.drop(columns=["photo_id", "source", "raw_name"])
    shown = [*kept, *untagged, *(example for group in rejected for example in group.examples)]
    shown += [example.kept for example in shown if example.kept]
    pictured = sorted({example.id for example in shown if example.has_picture})
    restaurants = release.restaurants
    write_page(
        page,
        "curation.report",
        "curation.html",
        manifest=release.manifest,
        nouns=NOUNS,
        meanings={reason.value: reason.meaning for reason in Reason},
        kept=kept,
        untagged=untagged,
        untagged_count=untagged_count,
        matched_count=int((final["label_source"] == BY_MODEL).sum()),
        rejected=rejected,
        pictures=_pictures(workspace, release, pictured),
        censuses=compared | {"In data/": census(final[final["split"] != REFERENCE])},
        splits=split_sizes(final),
        dishes_a_restaurant=histogram({when: found.dishes_a_restaurant for when, found in compared.items()}),
        photos_a_dish=histogram({when: found.photos_a_dish for when, found in compared.items()}),
        dishes_a_word=histogram({when: found.dishes_a_word for when, found in compared.items()}),
        common_words=compared["After dedupe"].dishes_a_word.head(COMMON_WORDS).to_dict(),
        mended_count=len(mended),
        mended=sample(mended, "raw_name", MENDED_NAMES).to_numpy().tolist(),
        restaurant_groups=groups,
        restaurant_count=len(restaurants),
        plot=place_plot(restaurants.assign(has_photos=restaurants["restaurant_id"].isin(with_photos))),
    )
    say(f"report: {page}")


def _tagged(photos: pd.DataFrame) -> pd.DataFrame:
    return photos[~is_untagged(photos)]


def _photo_rows(workspace: Workspace, photo_ids: Collection[str]) -> pd.DataFrame:
    """Of the stage that knows most first."""
    schema = pa.schema(map(STAGE_SCHEMAS["photos"].field, DESCRIBED_BY))
    wanted = pa.array(list(photo_ids), pa.string())
    found = [
        piece.filter(pc.is_in(piece["photo_id"], wanted))
        for stage in ("images", "text", None)
        for piece in read_pieces(photos_file(workspace, stage), schema)
    ]
    return pa.concat_tables([schema.empty_table(), *found]).to_pandas()


def _pictures(workspace: Workspace, release: Release, photo_ids: list[str]) -> dict[str, Thumbnail | None]:
    if all_crawls(workspace):
        return thumbnails(crawl_shards(workspace, photo_ids))
    say(f"There are no crawls under {workspace.crawls}, so the report has no pictures of rejected photos.")
    return thumbnails(release.shards(photo_ids))
