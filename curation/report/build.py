"""The `report` stage."""

import pandas as pd

from crawler.snapshot.findings import read_findings
from crawler.store.crawl import all_crawls
from crawler.store.locator import crawl_shards
from curation.reasons import Reason
from curation.release.reader import Release
from curation.report.charts import histogram, place_plot
from curation.report.examples import NOUNS, Examples, sample
from curation.report.figures import census, mended_names, split_sizes
from curation.report.page import write_page
from curation.report.restaurants import restaurant_groups
from curation.report.thumbnails import Thumbnail, thumbnails
from curation.schemas import BY_MODEL, REFERENCE
from curation.stages.batch import is_untagged
from curation.stages.runner import all_rejects, stage_tables
from menuset.console import say
from menuset.workspace import Workspace

MENDED_NAMES = 30
COMMON_WORDS = 10


def build_report(workspace: Workspace) -> None:
    release, page = Release(workspace.release), workspace.reports / "index.html"
    snapshot, rejects = stage_tables(workspace, None), all_rejects(workspace)
    before, after, final = (
        stage_tables(workspace, stage)["photos"] for stage in ("images", "dedupe", "split")
    )
    text = stage_tables(workspace, "text")
    photos = pd.concat([before, text["photos"], snapshot["photos"]], ignore_index=True)
    examples = Examples(rejects, photos)
    untagged = examples.untagged(final[is_untagged(final)])
    before, after, final = (rows[~is_untagged(rows)] for rows in (before, after, final))
    kept, rejected = examples.kept(final), examples.rejected()
    shown = [*kept, *untagged, *(example for group in rejected for example in group.examples)]
    shown += [example.kept for example in shown if example.kept]
    pictured = sorted({example.id for example in shown if example.has_picture})
    compared = {"Before dedupe": census(before), "After dedupe": census(after)}
    mended = mended_names(text)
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
        untagged_count=len(release.untagged),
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
        restaurant_groups=restaurant_groups(snapshot, read_findings(workspace.snapshot), rejects),
        restaurant_count=len(restaurants),
        plot=place_plot(
            restaurants.assign(
                has_photos=restaurants["restaurant_id"].isin(release.all_photos["restaurant_id"].unique())
            )
        ),
    )
    say(f"report: {page}")


def _pictures(workspace: Workspace, release: Release, photo_ids: list[str]) -> dict[str, Thumbnail | None]:
    if all_crawls(workspace):
        return thumbnails(crawl_shards(workspace, photo_ids))
    say(f"There are no crawls under {workspace.crawls}, so the report has no pictures of rejected photos.")
    return thumbnails(release.shards(photo_ids))
