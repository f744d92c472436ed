"""Crawls of earlier formats: reading one as it is, and bringing it up to date before it is written."""

import json
import sqlite3

FORMAT_VERSION = (
    4  # It has the tables of 3. Its photo records may have no dish, which earlier code would misread.
)

# Format 1 does not say which page led to which. So every page that may have led to a task links to a
# group, and the group to the task. A page that is read again leaves its groups for its real links.
GROUP = "group:"
SITE, RESTAURANT = "json_extract(context, '$.site')", "json_extract(context, '$.restaurant')"
START = "coalesce(json_extract(context, '$.start'), '')"
DISH = "json_extract(context, '$.restaurant', '$.dish')"
FIRST_MENU = "kind = 'menu' AND json_extract(context, '$.is_first')"
LISTED = "FROM records WHERE kind = 'Restaurant'"
GALLERIES = "kind IN ('gallery', 'popular')"
PARENTS = (
    f"SELECT task, 'site ' || json_extract(data, '$.site') {LISTED}",
    f"SELECT key, 'menu ' || {SITE} FROM tasks WHERE kind = 'site'",
    f"SELECT key, 'submenu ' || {SITE} FROM tasks WHERE kind = 'menu'",
    "SELECT key, 'business' FROM tasks WHERE kind = 'search'",
    f"SELECT task, 'first menu ' || json_extract(data, '$.key') {LISTED}",
    f"SELECT key, 'other menu ' || {RESTAURANT} FROM tasks WHERE {FIRST_MENU}",
    f"SELECT task, 'gallery ' || json_extract(data, '$.key') {LISTED}",
    f"SELECT key, 'gallery ' || {RESTAURANT} FROM tasks WHERE kind = 'menu'",
    f"SELECT key, 'more ' || {DISH} FROM tasks WHERE {GALLERIES}",
)
CHILDREN = (
    f"SELECT kind || ' ' || {SITE}, key FROM tasks WHERE kind IN ('site', 'menu', 'submenu')",
    "SELECT 'business', key FROM tasks WHERE kind = 'business'",
    f"SELECT iif({FIRST_MENU}, 'first', 'other') || ' menu ' || {RESTAURANT}, key FROM tasks"
    " WHERE kind = 'menu'",
    f"SELECT 'gallery ' || {RESTAURANT}, key FROM tasks WHERE {GALLERIES}",
    f"SELECT 'more ' || {DISH}, key FROM tasks WHERE {GALLERIES}",
)
GUESSED_LINKS = f"""
CREATE TEMP TABLE parents (key, name);
CREATE TEMP TABLE children (name, key);
INSERT INTO parents {" UNION ".join(PARENTS)};
INSERT INTO children {" UNION ".join(CHILDREN)};
INSERT INTO links (parent, child)
    SELECT key, '{GROUP}' || name FROM parents WHERE name IN (SELECT name FROM children)
    UNION SELECT '{GROUP}' || name, key FROM children WHERE name IN (SELECT name FROM parents);
UPDATE tasks SET is_seed = 0 WHERE key IN (SELECT child FROM links);
DROP TABLE parents;
DROP TABLE children;
"""
# What format 2 adds. A new crawl gets it the same way, so that there is one schema.
FORMAT_2 = """
ALTER TABLE tasks ADD is_seed INTEGER DEFAULT 1;  -- Asked for by the user, and not found on a page.
ALTER TABLE tasks ADD is_stale INTEGER DEFAULT 0;  -- A refresh has not come to it yet.
ALTER TABLE tasks ADD has_answered INTEGER DEFAULT 0;  -- In any run.
ALTER TABLE tasks ADD doubted_since TEXT;  -- The day since which it is missing or empty.
ALTER TABLE tasks ADD refusal TEXT;  -- The reason, from when the site refuses it until it answers again.
ALTER TABLE tasks ADD is_withdrawn INTEGER DEFAULT 0;  -- What it gave is in no snapshot.
ALTER TABLE records ADD first_seen TEXT;
ALTER TABLE records ADD last_seen TEXT;
CREATE INDEX withdrawn_tasks ON tasks (key) WHERE is_withdrawn;
CREATE TABLE links (
    parent TEXT, child TEXT, is_former INTEGER DEFAULT 0, PRIMARY KEY (parent, child)
) WITHOUT ROWID;
CREATE TABLE first_days (identity TEXT PRIMARY KEY, day TEXT) WITHOUT ROWID;  -- Of replaced records.
"""
DOCUMENTS = """
documents (
    task TEXT PRIMARY KEY, url TEXT, format TEXT, outcome TEXT, read_by TEXT, dishes INTEGER,
    turned_down TEXT,
    same_as TEXT  -- The task whose menu this one repeats. Its own dishes are then in no snapshot.
)"""
CONTENTS = """
contents (
    task TEXT PRIMARY KEY, sha256 TEXT, day TEXT, url TEXT, encoding TEXT, rendered BLOB, content BLOB
)"""
FORMAT_3 = f"""
ALTER TABLE tasks ADD priority INTEGER;
CREATE INDEX site_tasks ON tasks ({SITE}, {START}) WHERE {SITE} NOT NULL;
CREATE TABLE {DOCUMENTS};
CREATE TABLE {CONTENTS};
"""


def _recorded_days(db: sqlite3.Connection) -> tuple[str, str]:
    """As SQL. Format 1 has the crawl's first day, and the last that brought a photo."""
    info = {key: json.loads(value) for key, value in db.execute("SELECT * FROM info")}
    days = info.get("dates") or [info.get("created", "")[:10] or None] * 2
    return db.execute("SELECT quote(?), quote(?)", days).fetchone()


def version_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def read_as_current(db: sqlite3.Connection) -> None:
    """Views and empty tables that last as long as the connection, and leave the file as it is."""
    if version_of(db) == 3:
        return
    if version_of(db) == 1:
        first, last = _recorded_days(db)
        db.executescript(f"""
            CREATE TEMP VIEW tasks AS SELECT id, key, kind, url, context, status, reason, detail, attempts,
                photo_id, 0 AS is_stale, 0 AS has_answered, NULL AS refusal, 0 AS is_withdrawn,
                NULL AS priority FROM main.tasks;
            CREATE TEMP VIEW records AS SELECT task, position, kind, data,
                {first} AS first_seen, {last} AS last_seen FROM main.records;
            CREATE TEMP VIEW first_days AS SELECT NULL AS identity, NULL AS day WHERE 0;
        """)
    else:
        db.execute("CREATE TEMP VIEW tasks AS SELECT *, NULL AS priority FROM main.tasks")
    db.executescript(f"CREATE TEMP TABLE {DOCUMENTS}; CREATE TEMP TABLE {CONTENTS};")


def migrate(db: sqlite3.Connection) -> None:
    """One transaction, which the version is part of: a kill leaves the earlier format."""
    if (version := version_of(db)) < FORMAT_VERSION:
        steps = (_to_format_2(db) if version == 1 else "") + (FORMAT_3 if version < 3 else "")
        with db:
            db.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT_VERSION};")


def _to_format_2(db: sqlite3.Connection) -> str:
    first, last = _recorded_days(db)
    return f"""
        {FORMAT_2}
        UPDATE records SET first_seen = {first}, last_seen = {last};
        UPDATE tasks SET has_answered = 1
            WHERE status IN ('done', 'skipped') OR key IN (SELECT task FROM records);
        UPDATE tasks SET refusal = reason WHERE reason IN ('opted_out', 'robots_disallowed')
            OR (detail = 'HTTP 410' AND kind NOT IN ('tile', 'search'));
        {GUESSED_LINKS}
    """
