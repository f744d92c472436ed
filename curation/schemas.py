"""The tables that curation passes between its stages and writes to a release."""

import pyarrow as pa

from crawler.snapshot.schemas import DISHES, MENUS, PHOTOS, RESTAURANTS, SEEN
from menuset.tables import COUNT, NUMBER, TEXT

SPLITS = ("train", "validation", "test")
REFERENCE = "reference"
FEW_PHOTOS = "few_photos"  # The config that divides the photos of reference/.
UNTAGGED = "untagged"  # The folder, the config and the `split` of photos that no dish is known for.
HELD_OUT = ("validation", "test")
# Values of `label_source`. The snapshot has `menu` and `caption` too.
BY_SEARCH, BY_USER, BY_MODEL = "search", "user", "model"
SEVERAL_SPLITS = "several"  # A dish's split when its photos are divided.
# What stays whole under each value of `split.by`.
SPLIT_UNITS = {
    "dish": "pool_id",
    "restaurant": "restaurant_id",
    "photo": "picture_group",
    "origin": "picture_group",
}


def extended(schema: pa.Schema, **columns: pa.DataType) -> pa.Schema:
    return pa.schema([*schema, *columns.items()])


# Each stage fills its own columns; they are null before it.
STAGE_SCHEMAS = {
    "restaurants": RESTAURANTS,
    "menus": MENUS,
    "dishes": extended(
        DISHES,
        name=TEXT,
        name_key=TEXT,
        known_as=TEXT,
        decision=TEXT,
        chain_dish_id=TEXT,
        pool_id=TEXT,
        split=TEXT,
    ),
    "photos": extended(
        PHOTOS,
        dish_name=TEXT,
        name_key=TEXT,
        width=COUNT,
        height=COUNT,
        file_size=COUNT,
        sharpness=NUMBER,
        brightness=NUMBER,
        decision=TEXT,  # `keep` or `move`, from overrides.csv.
        matched_dish_id=TEXT,  # An accepted match. The photo is untagged until the rest are divided.
        phash=TEXT,
        picture_id=TEXT,  # Equal for files that show the same whole picture.
        picture_group=TEXT,  # Equal for those, and for look-alikes.
        pool_id=TEXT,
        split=TEXT,
        few_photos_split=TEXT,
    ),
}

REJECTS = pa.schema(dict.fromkeys(("kind", "id", "source", "stage", "reason", "detail"), TEXT))

RELEASE_TABLES = {
    "restaurants": RESTAURANTS,
    "menus": MENUS,
    "dishes": pa.schema(
        STAGE_SCHEMAS["dishes"].field(name)
        for name in (
            *("dish_id", "restaurant_id", "name", "raw_name", "name_key", "section", "description"),
            *("price", "currency", "pool_id", "split", "chain_dish_id", "known_as", *SEEN),
            *("document", "read_by"),
        )
    ),
}
# The format that added a column, by file or folder. In an earlier release it reads as null.
ADDED_IN_FORMAT = {
    ("dishes.parquet", "chain_dish_id"): 2,
    ("dishes.parquet", "known_as"): 2,
    ("menus.parquet", "description"): 2,
    **{
        (file, column): 2
        for file in (*(f"{t}.parquet" for t in RELEASE_TABLES), "data", REFERENCE)
        for column in SEEN
    },
    ("dishes.parquet", "document"): 3,
    ("dishes.parquet", "read_by"): 3,
    ("data", "label"): 3,
    (REFERENCE, "label"): 3,
    ("data", "given_split"): 3,
    (REFERENCE, "given_split"): 3,
    ("data", "label_source"): 4,
    (REFERENCE, "label_source"): 4,
}
# `datasets` decodes an image only from exactly this type: nullable fields, and not large_binary.
IMAGE = pa.struct({"bytes": pa.binary(), "path": TEXT})
RELEASE_PHOTOS = pa.schema(
    {
        "image": IMAGE,
        "photo_id": TEXT,
        "source": TEXT,
        "origin": TEXT,
        "license": TEXT,
        "attribution": TEXT,
        "dish_id": TEXT,  # Null, like the restaurant's columns, for a web photo: it belongs to a name.
        "dish_name": TEXT,
        "name_key": TEXT,  # Equal for spellings of one name.
        "restaurant_id": TEXT,
        "restaurant_name": TEXT,
        "pool_id": TEXT,  # What was counted and split as one dish.
        "label": COUNT,  # The pool's number among those of data/, or of reference/.
        "picture_group": TEXT,
        "given_split": TEXT,  # The split that the picture was imported with.
        "caption": TEXT,
        "width": COUNT,
        "height": COUNT,
        "sharpness": NUMBER,
        "brightness": NUMBER,
        **SEEN,
        "label_source": TEXT,  # How it got its dish. Null, like the dish's columns, for an untagged photo.
    }
)
