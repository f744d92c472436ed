"""A release's metadata in MLCommons' Croissant 1.0."""

from typing import Any
from urllib.parse import quote

import pyarrow as pa

from curation.release.card import SUMMARY, TITLE, citation, crawl_dates
from curation.release.configs import Configs
from curation.schemas import FEW_PHOTOS, IMAGE
from menuset.tables import COUNT, NUMBER, TEXT

PARQUET = "application/x-parquet"
# Croissant wants a URL. This one says "copyright not evaluated", and grants nothing.
NO_ONE_LICENCE = "https://rightsstatements.org/vocab/CNE/1.0/"
DATA_TYPES = {TEXT: "sc:Text", NUMBER: "sc:Float", COUNT: "sc:Integer", IMAGE: "sc:ImageObject"}
TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes "
    "isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace "
    "samplingRate separator source subField transform"
)
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in TERMS.split()},
}


def croissant(
    manifest: dict[str, Any], configs: Configs, sums: dict[str, str], content_id: str
) -> dict[str, Any]:
    """A record set for each split of the photos, and for each other table."""
    distribution, record_sets = [], []
    for config, parts in configs.items():
        for part in parts:
            name = {"default": part.split, FEW_PHOTOS: f"{config}_{part.split}"}.get(config, config)
            files = {"@id": f"{name}-files", "name": f"{name}-files", "encodingFormat": PARQUET}
            if part.pattern in sums:
                kind = "fileObject"
                files |= {"@type": "cr:FileObject", "contentUrl": part.pattern, "sha256": sums[part.pattern]}
            else:
                kind = "fileSet"
                files |= {"@type": "cr:FileSet", "includes": part.pattern}
            distribution.append(files)
            fields = [_field(name, column, {kind: {"@id": files["@id"]}}) for column in part.schema]
            record_sets.append({"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields})
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": TITLE,
        "description": SUMMARY,
        "version": manifest["version"],
        **({"datePublished": dates[-1]} if (dates := crawl_dates(manifest)) else {}),
        "url": manifest.get("url", f"urn:menuset:{content_id}"),
        "creator": {"@type": "sc:Organization", "name": manifest.get("creator", "Not stated")},
        "license": NO_ONE_LICENCE,
        "usageInfo": "Each photo's licence is in its `license` column. README.md gives the tables' terms.",
        "citeAs": citation(manifest),
        "distribution": distribution,
        "recordSet": record_sets,
    }


def _field(record_set: str, column: pa.Field, files: dict[str, Any]) -> dict[str, Any]:
    source = files | {"extract": {"column": column.name}}
    if column.type == IMAGE:
        source["transform"] = {"jsonPath": "bytes"}
    return {
        "@type": "cr:Field",
        "@id": f"{record_set}/{quote(column.name, safe='')}",
        "dataType": DATA_TYPES[column.type],
        "source": source,
    }
