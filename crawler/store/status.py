"""What a crawl holds and has left."""

import json
from collections import Counter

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
PHOTOS = (
    "SELECT count(DISTINCT photo_id) FROM records JOIN tasks ON tasks.key = json_extract(data, '$.task')"
    " WHERE records.kind = 'Photo' AND photo_id NOT IN (SELECT value FROM json_each(?))"
    f" AND NOT is_withdrawn AND {NOT_WITHDRAWN}"
)
WITHDRAWN = (
    "SELECT coalesce(refusal, 'no longer reached'), count(*) FROM tasks"
    " WHERE is_withdrawn AND has_answered GROUP BY 1"
)


def describe(crawl: Crawl) -> str:
    held = ", ".join(f"{crawl.value(query):,} {noun}" for noun, query in HOLDINGS.items())
    photos = crawl.value(PHOTOS, json.dumps(list(crawl.placeholders())))
    lines = [f"{crawl.name} ({crawl.info('source')}): {held}, {photos:,} photos"]
    if crawl.info("ignore_robots"):
        lines.append("  run with --ignore-robots")
    left: Counter[str] = Counter()
    for _, status, reason, count in crawl.outcomes():
        if status == Status.PENDING:
            left["left to fetch"] += count
        elif reason:
            left[reason + (" (the next run tries again)" if status == Status.RETRY else "")] += count
    left.update({f"withdrawn: {why}": count for why, count in crawl.db.execute(WITHDRAWN)})
    lines += [f"  {count:7,} {what}" for what, count in sorted(left.items())]
    return "\n".join(lines)


def final_failures(crawl: Crawl) -> Counter[str | None]:
    found: Counter[str | None] = Counter()
    for _, status, reason, count in crawl.outcomes():
        found[reason] += count * (status == Status.FAILED)
    return found


def conclude(crawl: Crawl, earlier: Counter[str | None] | None = None) -> None:
    """Print the crawl's state, and fail if it went badly. `earlier` is from before this run."""
    say(describe(crawl))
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
