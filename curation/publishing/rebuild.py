"""`curate rebuild`: fetch the photos that a release holds as links, and check each against its hash."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
from yarl import URL

from crawler.demo.catalog import drawn_catalog
from crawler.demo.site import serve
from crawler.demo.source import PUBLIC_URL
from crawler.fetching.options import FetchOptions
from crawler.fetching.spider import SourceSpider
from crawler.records import Photo
from crawler.store.packs import read_packed_photo
from crawler.store.writer import CrawlWriter, open_crawl
from crawler.tasks import IMPORT, Task, TaskReason, photo_task
from crawler.urls import host_of, url_as_written
from curation.publishing.copies import copy_photos
from curation.publishing.privacy import with_column
from curation.publishing.publish import checked_release
from curation.release.checksums import write_manifest_and_sums
from curation.release.image_cells import image_cell
from curation.release.reader import Release
from curation.schemas import RELEASE_TABLES
from menuset.console import printable, say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from menuset.files.clutter import is_clutter
from menuset.files.sheets import escape_formula
from menuset.ids import make_id
from menuset.workspace import Workspace

MISSING = "missing.csv"
SHOWN = 20


def rebuild(
    workspace: Workspace, source: Path, out: Path, options: FetchOptions, base_url: str | None
) -> None:
    release = checked_release(workspace, source)
    links = release.photos.loc[release.photos["is_link"], ["photo_id", "source"]].fillna("").drop_duplicates()
    if links.empty:
        say(f"{source} holds all of its photos already.")
        return
    is_earlier_rebuild = (out / MISSING).exists() and Release(out).manifest.get("rebuilt")
    if out.exists() and any(not is_clutter(path.name) for path in out.iterdir()) and not is_earlier_rebuild:
        raise UserError(f"{out} holds other files; choose another --out")

    name = make_id(*sorted(links["photo_id"]))
    with open_crawl(workspace, name, "rebuild", workspace.rebuilds) as crawl, ExitStack() as stack:
        if not base_url and links["source"].str.startswith(f"{PUBLIC_URL}/").all() and release.is_demo:
            base_url = stack.enter_context(serve(drawn_catalog()))
            options = FetchOptions(delay=0)
        _fetch(crawl, links, options, base_url)
        missing = _missing(crawl, links)
        _write(release, crawl, missing, out)
    _conclude(missing, links["photo_id"].nunique(), out)


def _fetch(crawl: CrawlWriter, links: pd.DataFrame, options: FetchOptions, base_url: str | None) -> None:
    held = set(crawl.fetched_photos().values())
    urls = links["source"][~links["photo_id"].isin(held)].unique()
    # A relative URL is taken from the base URL.
    tasks = [photo_task(_path_of(url) if base_url and host_of(url) else url, url) for url in urls]
    records = [Photo(None, "", task.key, task.url) for task in tasks]
    crawl.finish(Task(IMPORT, "links"), [*tasks, *records])
    crawl.reopen_tasks(tasks)  # What was gone or changed last time may be back.
    SourceSpider(crawl, options, base_url).run()


def _path_of(url: str) -> str:
    return URL(url_as_written(url), encoded=True).raw_path_qs


def _missing(crawl: CrawlWriter, links: pd.DataFrame) -> pd.DataFrame:
    missing = links[~links["photo_id"].isin({photo_id for photo_id, _ in crawl.places()})]
    reasons = [crawl.reason(photo_task(url)) for url in missing["source"]]
    status = ["gone" if reason == TaskReason.NOT_FOUND else reason or "changed" for reason in reasons]
    return missing.assign(status=status).sort_values(["status", "source"])


def _write(release: Release, crawl: CrawlWriter, missing: pd.DataFrame, out: Path) -> None:
    places = dict(crawl.places())

    def with_images(rows: pa.Table) -> pa.Table:
        images = [
            image_cell(key, read_packed_photo(key, crawl.folder, places[key]))
            if not image and key in places
            else image
            for key, image in zip(rows["photo_id"].to_pylist(), rows["image"].to_pylist(), strict=True)
        ]
        return with_column(rows, "image", images)

    with atomic_folder(out.resolve()) as folder:
        for table in RELEASE_TABLES:
            shutil.copyfile(release.folder / f"{table}.parquet", folder / f"{table}.parquet")
        copy_photos(release, folder, with_images)
        missing.map(escape_formula).to_csv(folder / MISSING, index=False)
        write_manifest_and_sums(folder, release.manifest | {"rights": "unchecked", "rebuilt": True})


def _conclude(missing: pd.DataFrame, total: int, out: Path) -> None:
    for row in missing.head(SHOWN).itertuples():
        print(printable(f"{row.status:18} {row.photo_id} {row.source}"))
    fetched = total - missing["photo_id"].nunique()
    say(f"{out} has {fetched:,} of the {total:,} linked photos, each checked against its hash.")
    if missing.empty:
        return
    counts = ", ".join(f"{count:,} {status}" for status, count in missing["status"].value_counts().items())
    say(f"The rest stay links, and are listed in {out / MISSING}: {counts}.")
    if len(private := missing["source"][missing["status"] == TaskReason.PRIVATE_ADDRESS]):
        say(f"If you trust the private host, add --allow-host {host_of(private.iloc[0])}.")
    if not fetched:
        raise UserError("no linked photo could be fetched")
