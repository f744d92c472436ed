"""Restaurants whose pages lie under one site's key, as they do on an ordering site."""

from collections import defaultdict
from dataclasses import dataclass, field

from crawler.records import DATES, Record, Restaurant
from crawler.snapshot.branches import Spot
from crawler.snapshot.filing.stored import Refiled, Stored, spot_of
from crawler.sources.sites.keys import site_key
from crawler.sources.sites.tenants import are_other_names, is_named_after, own_words, slug_words, tenant_of
from crawler.store.crawl import Crawl
from crawler.store.queries import days_seen, tasks_of
from crawler.urls import host_of

HOME = ""  # The tenant of a site's home page and of its plain menu pages.
NOWHERE = Spot(None, None)


@dataclass
class Tenant:
    """What is known of the pages under one address that the user or a listing gave."""

    path: str
    page_names: list[str] = field(default_factory=list)
    listed_names: list[str] = field(default_factory=list)
    spot: Spot = NOWHERE

    def is_other_than(self, other: "Tenant") -> bool:
        if self.listed_names and other.listed_names:
            return are_other_names(self.listed_names, other.listed_names)
        # A page's title may be a part of the menu. Beside a home page, it takes a place to be a restaurant.
        if HOME in (self.path, other.path) and not any(
            tenant.path and (tenant.listed_names or tenant.spot != NOWHERE) for tenant in (self, other)
        ):
            return False
        return are_other_names(self.listed_names + self.page_names, other.listed_names + other.page_names)


@dataclass(frozen=True)
class Visit:
    site: str
    tenant: str
    start: str | None  # The tenant whose links led here. Format 1 does not record it.
    is_given: bool


class SharedSites:
    def __init__(self, crawls: list[Crawl]) -> None:
        self.tenants: defaultdict[str, dict[str, Tenant]] = defaultdict(dict)
        for crawl in crawls:
            for task, _ in tasks_of(crawl, "site"):
                if site := task.context.get("site"):
                    tenant = tenant_of(task.url, site)
                    self.tenants[site].setdefault(tenant, Tenant(tenant))
        self.keys: dict[str, dict[str, str]] = {}  # By site, and then by tenant.
        self.kept: set[str] = set()
        if shared := {site for site, tenants in self.tenants.items() if set(tenants) != {HOME}}:
            self.visits = {crawl.name: _visits(crawl, shared) for crawl in crawls}
            self._divide(crawls, shared)

    def __bool__(self) -> bool:
        return bool(self.keys)

    def _divide(self, crawls: list[Crawl], shared: set[str]) -> None:
        """Withdrawn pages count too, or their restaurant's key would pass to its neighbour."""
        listings, reached = [], []
        for crawl in crawls:
            for task, record in crawl.dated_records(Restaurant, with_withdrawn=True):
                if record["site"] in shared:
                    listings.append(record)
                elif record["key"] in shared and (visit := self.visits[crawl.name].get(task)):
                    if not visit.is_given:
                        reached.append((visit, spot_of(record)))
                        continue
                    tenant = self.tenants[visit.site][visit.tenant]
                    tenant.page_names += filter(None, [record["name"]])
                    tenant.spot = spot_of(record) if tenant.spot == NOWHERE else tenant.spot
        for record in listings:
            if record["name"] and (listed := self.tenants[record["site"]].get(self._listed_tenant(record))):
                listed.listed_names.append(record["name"])
        # Format 1 followed links from one restaurant into the next, and kept only its position.
        strayed = {
            visit.site
            for visit, spot in reached
            if visit.tenant
            and all(
                tenant.spot.is_elsewhere(spot) and any(is_named_after(path, n) for n in tenant.page_names)
                for path, tenant in self.tenants[visit.site].items()
            )
        }
        for site in shared:
            keys = _keys(site, list(self.tenants[site].values()))
            if len(set(keys.values())) > 1 or site in strayed:
                self.keys[site] = keys
                self.kept.add(site)

    def _listed_tenant(self, listing: Stored) -> str:
        site = listing["site"]
        if (given := listing.get("tenant")) is not None:
            return str(given)
        if tenant := tenant_of(listing["website"] or "", site):
            return tenant
        # Format 1 does not record a listing's menu address.
        name, spot, tenants = listing["name"], spot_of(listing), self.tenants[site].values()
        fits = (
            (t for t in tenants if is_named_after(t.path, name)),
            (
                t
                for t in tenants
                if own_words(name)
                and any(map(own_words, t.page_names))
                and not are_other_names([name], t.page_names)
            ),
            (t for t in tenants if spot.point and t.spot.point and not spot.is_elsewhere(t.spot)),
        )
        return next((found[0].path for found in map(list, fits) if len(found) == 1), HOME)

    def _key(self, visit: Visit) -> str:
        """Pages that are not known to be any given restaurant's make one of their own."""
        keys = self.keys[visit.site]
        if visit.tenant and visit.tenant in keys:
            return keys[visit.tenant]
        if visit.start in keys:
            return keys[visit.start]
        return keys.get(HOME) or f"{visit.site}#{visit.tenant}"

    def key_of(self, crawl: Crawl, task: str, site: str) -> str:
        """The restaurant that a task of this site was for."""
        visit = self.visits[crawl.name].get(task) if site in self.keys else None
        return self._key(visit) if visit else site

    def records(self, crawl: Crawl, kind: type[Record]) -> Refiled:
        visits = self.visits[crawl.name]
        column = "key" if kind is Restaurant else "restaurant"
        for task, record in crawl.dated_records(kind):
            if (site := record[column]) in self.keys and task in visits:
                key = self._key(visits[task])
                changes = {"key": key, "site": key} if kind is Restaurant else {"restaurant": key}
                yield task, (site if key != site else None), record | changes
            elif kind is Restaurant and (site := _site_of(record)) in self.keys:
                tenant = self._listed_tenant(record | {"site": site})
                yield task, None, record | {"site": self.keys[site].get(tenant, f"{site}#{tenant}")}
            else:
                yield task, None, record
        if kind is Restaurant:
            yield from self._not_given(crawl)

    def _not_given(self, crawl: Crawl) -> Refiled:
        for task, visit in self.visits[crawl.name].items():
            if visit.site not in self.keys or (key := self._key(visit)) in self.keys[visit.site].values():
                continue
            if days := days_seen(crawl, task):
                name = " ".join(slug_words(visit.tenant)) or visit.site.removeprefix("site:")
                yield task, visit.site, vars(Restaurant(key, name)) | dict(zip(DATES, days, strict=True))


def _site_of(listing: Stored) -> str:
    website = listing["website"] or ""
    return listing["site"] or (site_key(website) if host_of(website) else "")


def _visits(crawl: Crawl, sites: set[str]) -> dict[str, Visit]:
    """The pages of these sites, in the order in which they were found."""
    visits = {}
    for task, _ in tasks_of(crawl, "site", "menu", "submenu", "pdf", "picture", "stylesheet"):
        if (site := task.context.get("site")) in sites:
            start = task.context.get("start")
            visits[task.key] = Visit(site, tenant_of(task.url, site), start, task.kind == "site")
    return visits


def _keys(site: str, tenants: list[Tenant]) -> dict[str, str]:
    """The first restaurant keeps the site's key. So does a page that names none, if it is the only one."""
    firsts: list[Tenant] = []
    keys: dict[str, str] = {}
    nameless = [t for t in tenants if not any(map(own_words, t.page_names + t.listed_names))]
    for tenant in (tenant for tenant in tenants if tenant not in nameless):
        same = next((first for first in firsts if not tenant.is_other_than(first)), None)
        keys[tenant.path] = keys[same.path] if same else f"{site}#{tenant.path}" if firsts else site
        if not same:
            firsts.append(tenant)
    return keys | {t.path: f"{site}#{t.path}" if len(firsts) > 1 else site for t in nameless}
