"""Which dish names to ask for."""

from collections import Counter, defaultdict

from pydantic import BaseModel

from crawler.names import clean_name, is_broken, name_key
from crawler.snapshot.merging import merge
from crawler.store.crawl import Crawl
from menuset.workspace import Workspace


class PhotoMinimum(BaseModel):
    """The one key of curation's `filter` section that matters here."""

    min_photos: int


def wanted_names(workspace: Workspace, crawls: list[Crawl], every_name: bool = False) -> list[str]:
    """One spelling of each name that a dish has too few photos of, the one at most restaurants first."""
    minimum = workspace.params("filter", PhotoMinimum).min_photos
    tables = merge(crawls)
    dishes, photos = tables["dishes"], tables["photos"]
    is_web = photos["origin"] == "web"
    served = {name_key(name) for name in photos.loc[is_web, "raw_name"]}
    own: defaultdict[str, set[str]] = defaultdict(set)
    for dish_id, photo_id in photos.loc[~is_web, ["dish_id", "photo_id"]].itertuples(index=False):
        own[dish_id].add(photo_id)

    cleaned = {raw_name: clean_name(raw_name) for raw_name in set(dishes["raw_name"])}
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    held: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)  # By name, then by restaurant.
    for dish in dishes[["dish_id", "restaurant_id", "raw_name"]].itertuples(index=False):
        name = cleaned[dish.raw_name]
        if name and not is_broken(name) and (key := name_key(name)) not in served:
            spellings[key][name] += 1
            held[key].setdefault(dish.restaurant_id, set()).update(own.get(dish.dish_id, ()))
    keys = [key for key in held if every_name or min(map(len, held[key].values())) < minimum]
    keys.sort(key=lambda key: (-len(held[key]), key))
    return [max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in keys]
