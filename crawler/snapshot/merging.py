"""Merging crawls into the snapshot's tables. The result does not depend on the order of fetching."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crawler.findings.table import findings_table
from crawler.records import DATES, Restaurant
from crawler.snapshot.dates_seen import with_widest_dates
from crawler.snapshot.filing import RefiledCrawl, refiled
from crawler.snapshot.findings import FINDINGS
from crawler.snapshot.label_sources import SUREST_FIRST
from crawler.snapshot.listings import mention_undivided, tell_apart, with_dish_ids
from crawler.snapshot.partitions import partitions
from crawler.snapshot.restaurants import Sighting, merge_restaurants
from crawler.snapshot.rows import LISTINGS, SIGHTED_PHOTOS, listing_rows, photo_rows
from crawler.snapshot.schemas import RESTAURANTS, SNAPSHOT_SCHEMAS
from crawler.snapshot.untagged import filed_by_captions
from crawler.store.crawl import Crawl
from menuset.ids import make_id
from menuset.spill import spill_in
from menuset.tables import Tables, to_arrow, write_table

DEFAULT_MENU = "Menu"


def merge(crawls: list[Crawl]) -> Tables:
    """In memory, for a few restaurants."""
    merger = Merger(crawls)
    listings = _joined(LISTINGS, listing_rows(merger.crawls, merger.served_by))
    tables = merger.tables(listings, _joined(SIGHTED_PHOTOS, photo_rows(merger.crawls, merger.served_by)))
    mention_undivided(merger.undivided)
    return {"restaurants": merger.restaurants, **tables}


def write_merged(crawls: list[Crawl], folder: Path, with_findings: bool = False) -> None:
    """The same tables as files, made a few restaurants at a time."""
    merger = Merger(crawls)
    write_table(merger.restaurants, RESTAURANTS, folder / "restaurants.parquet")
    if with_findings:
        write_table(findings_table(merger.crawls, merger.served_by), FINDINGS, folder / "findings.parquet")
    schemas = {name: schema for name, schema in SNAPSHOT_SCHEMAS.items() if name != "restaurants"}
    with spill_in(folder) as spill:
        for name, schema in schemas.items():
            spill.store(name, schema)
        listings, photos = (rows(merger.crawls, merger.served_by) for rows in (listing_rows, photo_rows))
        for partition in partitions(spill, listings, photos):
            for name, rows in merger.tables(*partition).items():
                spill.add(name, to_arrow(rows, schemas[name]))
        for name, schema in schemas.items():
            spill.write_sorted(name, schema, folder / f"{name}.parquet")
    mention_undivided(merger.undivided)


def _joined(schema: pa.Schema, pieces: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([schema.empty_table(), *pieces])


class Merger:
    """Settles which restaurants are one. No rule about dishes or photos looks beyond a restaurant."""

    def __init__(self, crawls: list[Crawl]) -> None:
        # The oldest crawl names a restaurant, so its id stays when another source finds it too.
        self.crawls = refiled(sorted(crawls, key=lambda crawl: (crawl.info("created", ""), crawl.name)))
        sightings, days = _sightings(self.crawls)
        rows, self.served_by = merge_restaurants(sightings)
        self.restaurants = _dated(pd.DataFrame(rows, columns=RESTAURANTS.names), days, self.served_by)
        self.names = {row["restaurant_id"]: row["name"] for row in rows}
        self.undivided: list[tuple[str, str]] = []

    def tables(self, listed: pa.Table, sighted: pa.Table) -> Tables:
        """The menus, dishes and photos of whole restaurants."""
        listings, photos = listed.to_pandas(), sighted.to_pandas()
        untagged, photos = photos[photos["raw_name"].isna()], photos[photos["raw_name"].notna()]
        listings["distinction"] = tell_apart(listings, photos, self.undivided)
        ids = listings[["restaurant_id", "raw_name", "distinction"]].fillna("").to_numpy()
        listings["dish_id"] = pd.array(
            [make_id("dish", owner, name, *filter(None, [apart])) for owner, name, apart in ids], "str"
        )
        # What was written as text says more surely what a dish costs than a picture does.
        surest = listings.sort_values("read_by", key=lambda read_by: read_by == "ocr", kind="stable")
        return {
            "menus": _menus(listings),
            "dishes": with_widest_dates(surest, ["dish_id"]).groupby("dish_id", as_index=False).first(),
            "photos": _filed(photos, untagged, listings, self.names).drop(columns="is_unplaced"),
        }


def _sightings(crawls: list[RefiledCrawl]) -> tuple[list[Sighting], list[tuple[str, str, str]]]:
    sightings, days = [], []
    for age, crawl in enumerate(crawls):
        source = crawl.info("source")
        for record in crawl.records(Restaurant):
            days.append((record["key"], record.pop("first_seen"), record.pop("last_seen")))
            sightings.append(Sighting(Restaurant(**record), source, age))
    return sightings, days


def _dated(
    restaurants: pd.DataFrame, days: list[tuple[str, str, str]], served_by: dict[str, list[str]]
) -> pd.DataFrame:
    rows = [(restaurant_id, *dates) for key, *dates in days for restaurant_id in served_by[key]]
    seen = with_widest_dates(pd.DataFrame(rows, columns=["restaurant_id", *DATES]), ["restaurant_id"])
    seen = seen.drop_duplicates("restaurant_id").set_index("restaurant_id")
    return restaurants.drop(columns=DATES).join(seen, on="restaurant_id")


def _menus(listings: pd.DataFrame) -> pd.DataFrame:
    # An entry that names no menu counts where it adds a dish, or a price, to those that do.
    entries = listings.sort_values("menu", key=pd.isna, kind="stable")
    repeats = entries.duplicated(["dish_id", "price"]) | (
        entries.duplicated("dish_id") & entries["price"].isna()
    )
    on_named_menu = listings["dish_id"].isin(listings.loc[listings["menu"].notna(), "dish_id"])
    menus = listings[listings["menu"].notna() | ~on_named_menu | ~repeats.reindex(listings.index)]
    menus = menus.assign(name=menus["menu"].fillna(DEFAULT_MENU))
    entry = ["name", "section", "dish_id", "price"]
    menus = with_widest_dates(menus, entry).drop_duplicates(entry)
    menus["menu_id"] = [
        make_id("menu", *pair) for pair in zip(menus["restaurant_id"], menus["name"], strict=True)
    ]
    return menus.assign(position=menus.groupby("menu_id").cumcount())


def _filed(
    photos: pd.DataFrame, untagged: pd.DataFrame, listings: pd.DataFrame, names: dict[str, str | None]
) -> pd.DataFrame:
    photos = with_dish_ids(photos, listings)
    # A gallery outlives its dish when a refreshed menu no longer lists it.
    photos = photos[photos["dish_id"].notna() | (photos["origin"] == "web")]
    photos = pd.concat([photos, filed_by_captions(untagged, photos, listings, names)], ignore_index=True)
    photos = photos.sort_values("label_source", key=lambda found: found.map(SUREST_FIRST), kind="stable")
    caption, alt_text = (photos[column].mask(photos[column] == "") for column in ("caption", "alt_text"))
    both = caption + "\n" + alt_text.mask(alt_text == caption)
    photos["caption"] = both.fillna(caption).fillna(alt_text)
    # One fetch that several pages link to is one photo. Two files with the same bytes are left to dedupe.
    filing = ["task", "photo_id", "dish_id", "raw_name", "given_split", "restaurant_id"]
    return with_widest_dates(photos, filing).groupby(filing, as_index=False, dropna=False).first()
