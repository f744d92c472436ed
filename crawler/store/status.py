"""What a crawl holds and has left."""

import json
from collections import Counter
from typing import Any

from crawler.store.crawl import NOT_WITHDRAWN, Crawl
from crawler.tasks import IMPORT, Status, TaskReason
from menuset.console import say
from menuset.errors import UserError

# Above this share of one kind of page, the site has changed. Below it, some pages are just odd.
CHANGED_LAYOUT_SHARE = 0.1
REFUSALS = (TaskReason.ROBOTS_DISALLOWED, TaskReason.OPTED_OUT, TaskReason.CRAWL_DELAY_TOO_LONG)
HOLDINGS = {
    "restaurants": "SELECT count(*) FROM (SELECT json_extract(data, '$.key') FROM records"
    f" WHERE kind = 'Restaurant' AND {NOT_WITHDRAWN} EXCEPT SELECT json_extract(data, '$.site') FROM records"
    f" WHERE kind = 'Restaurant' AND {NOT_WITHDRAWN})",
    "dishes": "SELECT count(DISTINCT json_extract(data, '$.restaurant', '$.name')) FROM records"
    f" WHERE kind = 'Dish' AND {NOT_WITHDRAWN}",
}
# All of them, and those that no record gives a dish.
PHOTOS = (
    "SELECT count(*), coalesce(sum(is_untagged), 0) FROM"
    " (SELECT min(json_extract(data, '$.dish') IS NULL) AS is_untagged"
    " FROM records JOIN tasks ON tasks.key = json_extract(data, '$.task')"
    " WHERE records.kind = 'Photo' AND photo_id NOT NULL AND photo_id NOT IN (SELECT value FROM json_each(?))"
    f" AND NOT is_withdrawn AND {NOT_WITHDRAWN} GROUP BY photo_id)"
)
WITHDRAWN = (
    "SELECT coalesce(refusal, 'no longer reached'), count(*) FROM tasks"
    " WHERE is_withdrawn AND has_answered GROUP BY 1"
)


def summary(crawl: Crawl) -> dict[str, Any]:
    """As `crawl status --json` prints it."""
    pending = 0
    reasons: Counter[str] = Counter()
    retried: Counter[str] = Counter()
    for _, status, reason, count in crawl.outcomes():
        if status == Status.PENDING:
            pending += count
        elif reason:
            (retried if status == Status.RETRY else reasons)[reason] += count
    photos, untagged = crawl.db.execute(PHOTOS, (json.dumps(list(crawl.placeholders())),)).fetchone()
    return {
        "crawl": crawl.name,
        "source": crawl.info("source"),
        **{noun: crawl.value(query) for noun, query in HOLDINGS.items()},
        "photos": photos,
        "untagged": untagged,
        "ignore_robots": bool(crawl.info("ignore_robots")),
        "left_to_fetch": pending,
        "to_try_again": dict(sorted(retried.items())),
        "ended_as": dict(sorted(reasons.items())),
        "withdrawn": dict(crawl.db.execute(WITHDRAWN)),
    }


def describe(crawl: Crawl) -> str:
    state = summary(crawl)
    held = ", ".join(f"{state[noun]:,} {noun}" for noun in (*HOLDINGS, "photos"))
    held += f" ({state['untagged']:,} untagged)" if state["untagged"] else ""
    lines = [f"{crawl.name} ({state['source']}): {held}"]
    if state["ignore_robots"]:
        lines.append("  run with --ignore-robots")
    left = {
        "left to fetch": state["left_to_fetch"],
        **state["ended_as"],
        **{f"{why} (the next run tries again)": count for why, count in state["to_try_again"].items()},
        **{f"withdrawn: {why}": count for why, count in state["withdrawn"].items()},
    }
    lines += [f"  {count:7,} {what}" for what, count in sorted(left.items()) if count]
    return "\n".join(lines)


def final_failures(crawl: Crawl) -> Counter[str | None]:
    found: Counter[str | None] = Counter()
    for _, status, reason, count in crawl.outcomes():
        found[reason] += count * (status == Status.FAILED)
    return found


def conclude(crawl: Crawl) -> None:
    say(describe(crawl))
    require_success(crawl)


def require_success(crawl: Crawl, earlier: Counter[str | None] | None = None) -> None:
    """Fail if the crawl went badly. `earlier` is from before this run."""
    kinds: Counter[str] = Counter()
    unparsable: Counter[str] = Counter()
    failures: Counter[str | None] = Counter()
    for kind, status, reason, count in crawl.outcomes():
        kinds[kind] += count * (status != Status.PENDING and kind != IMPORT)
        unparsable[kind] += count * (reason == TaskReason.UNPARSABLE)
        failures[reason] += count * (status in (Status.RETRY, Status.FAILED))
    for kind, count in unparsable.items():
        if count > CHANGED_LAYOUT_SHARE * kinds[kind]:
            raise UserError(
                f"{count:,} of {kinds[kind]:,} {kind} pages no longer parse; "
                f"one is saved as {crawl.folder / f'unparsable-{kind}.html'}"
            )
    kinds["withdrawn"] = sum(count for _, count in crawl.db.execute(WITHDRAWN))
    # Once a crawl holds dishes, a site's wishes are no failure, and what is final is reported once.
    if crawl.value(HOLDINGS["dishes"]):
        failures -= (earlier or Counter()) | Counter({reason: failures[reason] for reason in REFUSALS})
    if 2 * failures.total() > kinds.total():
        raise UserError(
            f"the crawl mostly failed: {failures.total():,} of {kinds.total():,} URLs, "
            f"most often with {failures.most_common(1)[0][0]}"
        )
