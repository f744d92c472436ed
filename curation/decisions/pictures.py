"""What decisions mean for the copies of their pictures. `dedupe` calls this once it has compared them."""

from collections import defaultdict
from collections.abc import Callable
from itertools import chain

import pandas as pd

from crawler.names import are_variants
from curation.decisions.absent import alike_by_hash, still_held
from curation.decisions.copies import copies_of
from curation.decisions.memory import Memory
from curation.decisions.pins import are_on_photos, read_pins
from curation.decisions.published import published_hashes
from curation.duplicates.pictures import Pictures
from curation.reasons import Reason, Rejection
from curation.stages.batch import Batch
from menuset.tables import are_among, map_distinct

# Whether the second name merges into the first, given how many pictures they share and the smaller has.
WouldMerge = Callable[[str, str, int, int], bool]


class DecidedPictures:
    def __init__(self, batch: Batch) -> None:
        self.batch, self.memory = batch, Memory.read(batch.workspace)
        self.workspace = batch.workspace
        self.taken = set(batch.notes.pop("taken", ()))
        self.of_taken_dishes = batch.notes.pop("of_taken_dishes", [])
        self.beside_taken_dishes = batch.notes.pop("beside_taken_dishes", [])
        self.of_dropped_dishes = batch.notes.pop("of_dropped_dishes", [])
        self.moved_from = batch.notes.pop("moved_from", [])
        bindings = self.memory.bindings
        covered = (binding.pictures for key, binding in bindings.items() if key.startswith("pin "))
        pins = read_pins(batch.workspace)
        ids = pd.Series(pins.index[are_on_photos(pins)].append(pd.Index([*chain(*covered)], dtype="str")))
        self.absent_pinned = set(ids[~are_among(ids, batch.photos["photo_id"])])
        # To be compared with the tables' photos, though they are in none of the rows.
        self.absent = still_held(
            batch.workspace,
            {*self.taken, *self.absent_pinned, *(photo for photo, _ in self.of_dropped_dishes)},
        )

    def take_down(self, pictures: Pictures, would_merge: WouldMerge) -> set[str]:
        """Every copy goes, or one would take the original's place. So does a merged variant.

        Returns the ids of all those photos.
        """
        if not self.taken:
            return set()
        batch, memory = self.batch, self.memory
        variants = self._variants(pictures, would_merge)
        found = copies_of(
            self.workspace, self.taken.union(*variants.values()) & pictures.hashes.keys(), pictures
        )
        for (_, shared), photos in variants.items():
            found[shared] = found[shared].union(*(found[photo] for photo in photos))
        for photo in self.taken:
            copies = {*memory.copies.get(photo, ()), *found.get(photo, ())} - {photo}
            memory.copies |= {photo: sorted(copies)} if copies else {}
        gone = self.taken.union(*(memory.copies.get(photo, ()) for photo in self.taken))
        memory.hashes |= {photo: pictures.hashes[photo] for photo in gone & pictures.hashes.keys()}
        alike = defaultdict(set)
        for photo, other in alike_by_hash(
            {p: memory.hashes[p] for p in gone & memory.hashes.keys()}, pictures.hashes
        ):
            if other not in gone:
                alike[photo].add(other)
        for photo, others in alike.items():
            if photo in pictures.hashes:
                memory.spared[photo] = sorted(others.union(memory.spared.get(photo, ())))
            else:
                self._add_copies(photo, others - set(memory.spared.get(photo, ())), gone)
        memory.write(self.workspace)
        batch.reject_where("photos", batch.photos["photo_id"].isin(list(gone)), Reason.TAKEDOWN)
        batch.reject_where(
            "dishes", batch.dishes["dish_id"].isin([dish for dish, _ in variants]), Reason.TAKEDOWN
        )
        return gone

    def _add_copies(self, photo: str, copies: set[str], gone: set[str]) -> None:
        gone |= copies
        for taken in self.taken:
            if copies and (taken == photo or photo in self.memory.copies.get(taken, ())):
                self.memory.copies[taken] = sorted(copies.union(self.memory.copies.get(taken, ())))

    def _variants(self, pictures: Pictures, would_merge: WouldMerge) -> dict[tuple[str, str], set[str]]:
        """Their photos, by the variant's id and a photo that it shares with a dish that is taken down."""
        taken: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for restaurant, name, photo in self.of_taken_dishes:
            if photo in pictures.hashes:
                taken[restaurant, name][pictures.picture(photo)] = photo
        photos = self.batch.photos
        photos = photos[photos["restaurant_id"].isin([restaurant for restaurant, _ in taken])]
        # The very files of a takedown have left the rows already.
        rows = [
            *photos[["restaurant_id", "dish_id", "dish_name", "photo_id"]].to_numpy(),
            *self.beside_taken_dishes,
        ]
        others: defaultdict[str, defaultdict[tuple[str, str], set[str]]] = defaultdict(
            lambda: defaultdict(set)
        )
        for restaurant, dish_id, name, photo in rows:
            if photo in pictures.hashes:
                others[restaurant][dish_id, name].add(photo)
        found = {}
        for (restaurant, name), own in taken.items():
            for (dish_id, other_name), their_photos in others[restaurant].items():
                theirs = set(map(pictures.picture, their_photos))
                shared = sorted(theirs & own.keys())
                if shared and would_merge(name, other_name, len(shared), min(len(own), len(theirs))):
                    found[dish_id, own[shared[0]]] = their_photos
        return found

    def settle_labels(self, pictures: Pictures) -> None:
        """A moved photo leaves no copy behind, and a dropped dish's photo is still under two names."""
        if not (self.moved_from or self.of_dropped_dishes):
            return
        photos = self.batch.photos
        left = {
            (copy, dish): photo
            for photo, dish in self.moved_from
            for copy in (photo, *pictures.matches(photo))
        }
        rivals = defaultdict(set)
        for photo, name in self.of_dropped_dishes:
            rivals[pictures.picture(photo)].add(name)
        concerned = map_distinct(photos["photo_id"], pictures.picture).isin(list(rivals)) | photos[
            "dish_id"
        ].isin([dish for _, dish in left])
        rejections = {}
        for row in photos[concerned & photos["decision"].isna()].itertuples():
            if moved := left.get((row.photo_id, row.dish_id)):
                rejections[row.Index] = Rejection(Reason.DUPLICATE, moved)
            elif names := [
                n for n in rivals[pictures.picture(row.photo_id)] if not are_variants(n, row.dish_name)
            ]:
                rejections[row.Index] = Rejection(Reason.AMBIGUOUS, f"also under {min(names)}")
        self.batch.reject("photos", rejections)

    def groups(self, pictures: Pictures) -> list[tuple[str, str]]:
        """A pin on a photo that is dropped as a copy, or is gone, holds for the rest of its group."""
        groups = {(photo, pictures.group(photo)) for photo in pictures.quality}
        if lost := self.absent_pinned - self.absent:
            sought = published_hashes(self.workspace, lost)
            groups |= {
                (photo, pictures.group(other)) for photo, other in alike_by_hash(sought, pictures.hashes)
            }
        return sorted(groups)

    def note_matched_groups(self, pictures: Pictures) -> None:
        """All copies of each accepted match, with its `picture_group`. One that is held out keeps it out."""
        matched = self.batch.photos.dropna(subset="matched_dish_id")
        if len(matched):
            names = dict(zip(matched["photo_id"].map(pictures.group), matched["picture_group"], strict=True))
            self.batch.notes["matched_groups"] = [
                (photo, names[group]) for photo, group in self.groups(pictures) if group in names
            ]
