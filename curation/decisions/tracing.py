"""Finding a dish or a restaurant again, once it may have another id, name or owner."""

from collections import Counter
from collections.abc import Collection

from curation.decisions.catalog import DISH, RESTAURANT, Catalog, Subject
from curation.decisions.files import HASH

# Something that has a subject's pictures among this many times as many is another thing that took them in.
MOST_GROWTH = 4


def trace(subject: Subject, catalog: Catalog) -> list[str]:
    """The ids that it has now: none if it is gone, and several if it was divided."""
    kind = subject.kind
    owners = trace(subject.owner, catalog) if subject.owner else None
    holders = [subject.id] if catalog.under(kind, subject.id) else catalog.formerly(kind, subject.id)
    # A made id says what it names. One of the user's own may since have been given to something else.
    if holders and HASH.fullmatch(subject.id):
        return holders
    if owners is None:
        same_named = [
            each for each in holders if catalog.under(kind, each)[0].restaurant_name == subject.name
        ]
    else:
        holders = [each for each in holders if catalog.under(kind, each)[0].restaurant_id in owners]
        menus = (filing for owner in owners for filing in catalog.under(RESTAURANT, owner))
        same_named = sorted({filing.dish_id for filing in menus if filing.dish_name == subject.name})
    if same_named:
        return same_named
    if marked := _by_marks(subject, catalog, owners or (), holders):
        return marked
    return [
        each for each in holders if not subject.marks or (kind == DISH and not catalog.pictures(kind, each))
    ]


def _by_marks(subject: Subject, catalog: Catalog, owners: Collection[str], holders: list[str]) -> list[str]:
    kind = subject.kind
    shared = Counter(
        record_id
        for mark in subject.marks
        for record_id in {filing.id_of(kind) for filing in catalog.with_mark(mark)} - {""}
    )
    for record_id in list(shared):
        if catalog.under(kind, record_id)[0].name_of(kind) in subject.others:
            del shared[record_id]
    if same := [each for each in holders if shared[each]]:
        return same
    ranks = {
        record_id: (catalog.under(kind, record_id)[0].restaurant_id in owners, count)
        for record_id, count in shared.items()
        if 2 * count >= len(subject.marks)
        and record_id not in subject.others
        and catalog.subjects(kind, record_id)[0].size <= MOST_GROWTH * subject.size
    }
    best = max(ranks.values(), default=None)
    return sorted(record_id for record_id, rank in ranks.items() if rank == best)
