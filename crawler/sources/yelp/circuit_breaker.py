"""Stopping early. Yelp is one service, so what fails for its first pages will fail for thousands more."""

from collections import Counter
from functools import cached_property

from crawler.fetching.spider import SourceSpider
from crawler.store.status import conclude
from crawler.tasks import Task, TaskReason
from menuset.errors import UserError

MAX_FAILURES_IN_A_ROW = 10
# These say nothing about the service as a whole.
HARMLESS = {TaskReason.POSTPONED, TaskReason.NO_MENU, TaskReason.NOT_FOUND, TaskReason.OPTED_OUT}
REFUSED = (
    "Yelp's robots.txt does not allow this crawler. There are three routes to Yelp's data: "
    "--ignore-robots, if Yelp has given you permission; its Places API, with a key in YELP_API_KEY; "
    "and --dataset PATH, for the Yelp Open Dataset. Without Yelp, `crawl osm --region NAME` needs no key, "
    "and `crawl folder` imports the Yelp dataset of Bolaños, Valdivia and Radeva "
    "(github.com/marcvaldivia/TFG-FoodMenuRecognition)"
)


class CircuitBreakerSpider(SourceSpider):
    listing_kinds = ("search",)
    watched_kinds: tuple[str, ...] = ("search",)
    _has_answered = False

    @cached_property
    def _failures_in_a_row(self) -> Counter[str]:
        return Counter()

    @cached_property
    def _may_withdraw(self) -> bool:
        """Whether a refusal is of what the crawl holds. Then the run must reach its end, to take that out."""
        return self.crawl.may_withdraw(self.options.refresh)

    def ended(self, task: Task, reason: TaskReason | None, is_first_try: bool) -> None:
        super().ended(task, reason, is_first_try)
        if task.kind not in self.watched_kinds:
            return
        if reason in (TaskReason.ROBOTS_DISALLOWED, TaskReason.OPTED_OUT) and self._may_withdraw:
            return
        if reason is None:
            self._has_answered = True
            self._failures_in_a_row[task.kind] = 0
        elif task.kind == "search" and reason == TaskReason.ROBOTS_DISALLOWED:
            raise UserError(REFUSED)
        elif task.kind == "search" and not self._has_answered and reason != TaskReason.UNPARSABLE:
            if reason != TaskReason.POSTPONED:
                self._give_up(task, reason)
        # Pages that failed in earlier runs come last, all together, and are no sign of a change.
        elif reason not in HARMLESS and (is_first_try or not self._has_answered):
            self._failures_in_a_row[task.kind] += 1
            if self._failures_in_a_row[task.kind] >= MAX_FAILURES_IN_A_ROW:
                self._give_up(task, reason)

    def _give_up(self, task: Task, reason: TaskReason) -> None:
        if reason == TaskReason.ROBOTS_DISALLOWED:
            raise UserError(REFUSED)
        if reason == TaskReason.UNPARSABLE:
            conclude(self.crawl)  # It lets a change pass that came late in a long crawl.
            saved = self.crawl.folder / f"unparsable-{task.kind}.html"
            raise UserError(f"the latest {task.kind} pages no longer parse; one is saved as {saved}")
        self.crawl.reopen(reason)
        host = self.base_url.host if self.base_url else "Yelp"
        raise UserError(
            f"cannot read {task.kind} pages from {host}: {reason}. "
            "Everything so far is kept, and the same command tries again"
        )
