"""Copies among the untagged photos. These give way to every photo that has a dish, and change none."""

from collections.abc import Collection

import pandas as pd

from crawler.names import name_key
from curation.duplicates.matching import find_pictures
from curation.duplicates.pictures import Pictures
from curation.reasons import Reason, Rejection
from curation.splitting.given import given_to_groups
from curation.splitting.units import Units
from curation.stages.batch import Batch, is_untagged


def with_untagged_pictures(
    batch: Batch, others: pd.DataFrame, pictures: Pictures, taken: Collection[str]
) -> Pictures:
    """The `pictures` of the `others`, and the untagged photos' matches with those and with each other.

    It is a search of its own, so that no untagged photo joins two tagged ones, or crowds out their match.
    It takes over the matches among the tagged ones, and does not look for those again.
    """
    if batch.untagged.empty:
        return pictures
    photos = pd.concat([others, batch.untagged[others.columns]], ignore_index=True)
    # Most copies share a restaurant, which here takes the place of a name.
    has_untagged = photos["restaurant_id"].isin(batch.untagged["restaurant_id"].unique().tolist())
    photos["name_key"] = photos["name_key"].mask(has_untagged, photos["restaurant_id"])
    untagged = set(batch.untagged["photo_id"].tolist())
    return pictures.joined(find_pictures(batch.workspace, photos, taken, untagged, pictures.pairs()))


def resolve_untagged(batch: Batch, pictures: Pictures) -> None:
    photos, untagged = batch.photos, is_untagged(batch.photos)
    if not untagged.any():
        return
    for column, component in (("picture_group", pictures.group), ("picture_id", pictures.picture)):
        found = photos["photo_id"].map(component).astype("str")
        of_tagged = photos[column][~untagged].sort_values().groupby(found).first()
        photos[column] = photos[column].mask(untagged, found.map(of_tagged).astype("str").fillna(found))
    photos.loc[untagged, "given_split"] = given_to_groups(photos[untagged])
    _keep_best_copies(batch, pictures)


def _keep_best_copies(batch: Batch, pictures: Pictures) -> None:
    """A photo goes only for one that shows all of it, unchanged. Any other match may be another dish."""
    photos = batch.photos.dropna(subset="restaurant_id")
    photos = photos[photos["photo_id"].map(pictures.group).duplicated(keep=False)]
    photos = photos.assign(
        is_untagged=is_untagged(photos),
        is_unmatched=photos["matched_dish_id"].isna(),
        flaws=[-pictures.quality.get(photo, 0) for photo in photos["photo_id"].tolist()],
        chain=_chains(batch).of(photos["restaurant_id"]),
    ).sort_values(
        ["is_untagged", "is_unmatched", "flaws", "photo_id", "restaurant_id", "license", "source", "crawl"]
    )
    kept: dict[tuple[str, str], str] = {}
    owners: set[tuple[str, str]] = set()
    rejections = {}
    columns = ["photo_id", "restaurant_id", "chain", "is_untagged"]
    for index, photo, restaurant, chain, untagged in photos[columns].astype(object).itertuples():
        shown_by = (pictures.picture(photo), *sorted(pictures.uncropped(photo)))
        better = next((kept[chain, picture] for picture in shown_by if (chain, picture) in kept), None)
        if not (untagged and better):
            kept.setdefault((chain, pictures.picture(photo)), photo)
            owners.add((restaurant, photo))
        elif (restaurant, photo) in owners:
            rejections[index] = Rejection(Reason.EXACT_DUPLICATE, photo)
        else:
            reason = Reason.DUPLICATE if (restaurant, better) in owners else Reason.SHARED
            rejections[index] = Rejection(reason, better)
    batch.reject("photos", rejections)


def _chains(batch: Batch) -> Units:
    """Branches have one name, one website or one menu, or one picture under one dish's name."""
    chains, restaurants, photos = Units({}), batch.restaurants, batch.photos
    names = restaurants["name"].map(name_key, na_action="ignore")
    chains.join_by(restaurants["restaurant_id"], names.where(names != ""))
    chains.join_by(restaurants["restaurant_id"], restaurants["website"])
    menus = batch.dishes.sort_values("name_key").groupby("restaurant_id")["name_key"].agg("\n".join)
    chains.join_by(menus.index.to_series(), menus)
    chains.join_by(photos["restaurant_id"], photos["picture_id"] + photos["name_key"])
    return chains
