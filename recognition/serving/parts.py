"""What serving needs, from a workspace or a bundle."""

from dataclasses import dataclass

from curation.exporting.takedowns import require_takedowns_applied
from menuset.console import say
from recognition.encoder.base import Encoder
from recognition.models.base import Model
from recognition.prediction.rankers import NoPlaces, PlaceRankers, place_rankers
from recognition.prediction.recognizer import Recognizer
from recognition.serving.catalog import Catalog


@dataclass(frozen=True)
class Parts:
    encoder: Encoder
    model: Model
    catalog: Catalog | None
    version: str  # As `Recognizer.version`.

    def places(self) -> PlaceRankers | NoPlaces:
        if not self.catalog:
            return NoPlaces(self.encoder, "no release")
        tables, default = (self.catalog.restaurants, self.catalog.dishes), self.catalog.default_restaurants
        return place_rankers(self.model, self.encoder, *tables, self.catalog.items_of, default)


def workspace_parts(recognizer: Recognizer) -> Parts:
    catalog = None
    if dataset := recognizer.dataset:
        require_takedowns_applied(recognizer.workspace, dataset.release)
        if not dataset.is_embedded:
            say(f"The release's photos are no examples until {dataset.command('embed')} has run.")
        catalog = Catalog.of(dataset)
        if dataset.workspace.cache.is_dir() and (texts := catalog.unembedded(catalog.default_restaurants)):
            say(f"Texts of menus to embed before the server starts: {len(texts):,}. This is done once.")
            # Every start needs these, so they go to the cache, where the catalog finds them.
            dataset.text_cache.vectors(texts)
    if recognizer.caveat:
        say(recognizer.caveat)
    return Parts(recognizer.encoder, recognizer.model, catalog, recognizer.version)
