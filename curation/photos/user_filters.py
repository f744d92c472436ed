"""The user's own photo filters: each a function from a picture to why it goes, or to nothing."""

from collections.abc import Collection
from functools import partial
from typing import Any

import pyarrow as pa

from crawler.store.locator import crawl_shards
from crawler.store.packs import photo_id_of
from curation.decoding import decode
from menuset.compute.cache_files import KEY
from menuset.compute.cached_map import Computation, cached_map
from menuset.errors import UserError
from menuset.user_code import UserCode, described
from menuset.workspace import Workspace

SCHEMA = pa.schema({"detail": pa.string()})


def filtered_photos(workspace: Workspace, code: UserCode, photo_ids: Collection[str]) -> dict[str, str]:
    """What the filter said of each photo that it rejects. It runs here, as a cluster may lack the code."""
    code.load()  # A wrong name shows even when there is nothing to compute.
    work = Computation("filter", code.digest(), SCHEMA, partial(_apply, code))
    table = cached_map(workspace.cache, work, photo_ids, partial(crawl_shards, workspace)).drop_null()
    return dict(zip(table[KEY].to_pylist(), table["detail"].to_pylist(), strict=True))


def _apply(code: UserCode, contents: list[bytes]) -> list[dict[str, Any]]:
    judge, rows = code.load(), []
    for content in contents:
        image = decode(content)
        try:
            detail = judge(image)
        except (Exception, SystemExit) as error:
            raise UserError(f"{code} failed on photo {photo_id_of(content)}: {described(error)}") from error
        if not isinstance(detail, str | None):
            raise UserError(
                f"{code} returned {type(detail).__name__}; return None to keep a photo, or text to reject it"
            )
        rows.append({"detail": detail or None})
    return rows
