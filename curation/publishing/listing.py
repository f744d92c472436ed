"""What `publish` tells the user before anything leaves."""

from collections.abc import Iterator

import pandas as pd

from curation.params import PublishParams
from curation.publishing.columns import ColumnChoice
from curation.publishing.rights import RIGHTS_FLAG, Form


def list_what_is_published(
    columns: ColumnChoice, forms: pd.DataFrame, params: PublishParams, untagged: int
) -> Iterator[str]:
    yield "Columns that are published:"
    yield from (f"  {table}: {', '.join(names)}" for table, names in columns.published.items())
    if any(columns.left_out.values()):
        yield "Columns that are left out, until publish.columns in params.yaml lists them:"
        yield from (f"  {table}: {', '.join(names)}" for table, names in columns.left_out.items() if names)
    yield "Photos, by crawl:"
    for (crawl, form, reason), count in forms.groupby(["crawl", "form", "reason"]).size().items():
        yield f"  {crawl}: {count:,} {form} ({reason})"
    if count := (forms["form"] == Form.HELD_BACK).sum():
        yield (
            f"{count:,} photos are held back, since a link would show a secret or be broken. "
            f"If they are yours to share, {RIGHTS_FLAG}=CRAWL publishes them as bytes."
        )
    if untagged:
        yield f"{untagged:,} untagged photos are left out, since they may show people."
    if (forms["form"] == Form.LEFT_OUT).any():
        yield "To publish an accepted match, look at it, and empty its `label_source` in overrides.csv."
    if not (params.creator and params.url):
        yield "To name the dataset's creator and page in croissant.json, set publish.creator and publish.url."
