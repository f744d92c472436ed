"""Taking credentials and this machine's paths out of what gets published."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from crawler.urls import without_credentials

URL = re.compile(r"\b[a-zA-Z][a-zA-Z0-9]{1,9}://[^\s<>\"]+")
SECRET_PARAMETER = re.compile(
    r"(?i)x-(amz|goog)-.*|.*(token|secret|passw(or)?d|signature|credential|api[-_]?key|access[-_]?(key(id)?|id))"
    r"|key|key-pair-id|sig|auth|authorization|jwt|policy|pwd|session(id)?"
)
LOCAL_PATH = re.compile(r"/[^/\s]+/|~[/\\]|\.\.[/\\]|[A-Za-z]:[/\\]|\\\\|(?i:file|s3)://")
# A cheap test for the few cells that are worth a closer look.
SUSPECT = r"://.*[@?#]|^[/~.\\]|^[A-Za-z]:|^(?i:file|s3):"


def scrubbed(text: str) -> str | None:
    return None if LOCAL_PATH.match(text) else URL.sub(lambda url: _public_url(url[0]), text)


def _public_url(url: str) -> str:
    address, _, query = without_credentials(url).partition("#")[0].partition("?")
    kept = "&".join(
        pair for pair in query.split("&") if not SECRET_PARAMETER.fullmatch(pair.partition("=")[0])
    )
    return f"{address}?{kept}" if kept else address


def scrub_table(table: pa.Table) -> pa.Table:
    """Any text column can be affected, since the user's own are carried through."""
    for position, field in enumerate(table.schema):
        column = table[position]
        is_text = pa.types.is_string(field.type) and not field.name.endswith("_id")
        if is_text and pc.any(pc.match_substring_regex(column, SUSPECT)).as_py():
            cells = [text and scrubbed(text) for text in column.to_pylist()]
            table = table.set_column(position, field, pa.array(cells, field.type))
    return table
