"""How often a general name is right: python -m benchmarks.general_names WORKSPACE, of the food photos."""

import sys

import numpy as np

from curation.release.reader import Release
from menuset.workspace import Workspace
from recognition.data.dataset import Dataset
from recognition.encoder.base import LOGIT_SCALE
from recognition.general import GENERAL_NAMES, general_vectors

# Besides a dish's own name: its translation, the plain dish that it is a kind of, or its kinds.
ALSO_RIGHT = {
    "baby back ribs": ["barbecue ribs"],
    "breakfast burrito": ["burrito"],
    "burger": ["hamburger", "sliders"],
    "chocolate cake": ["chocolate cake", "chocolate lava cake"],
    "cup cakes": ["cupcakes"],
    "french fries": ["french fries", "cheese fries"],
    "ice cream": ["ice cream", "ice cream cone", "ice cream sundae", "soft serve"],
    "steak": ["steak", "filet mignon", "steak frites"],
    "bread omelette": ["omelette"],
    "butter naan": ["naan"],
    "chaat": ["papdi chaat", "bhel puri", "aloo tikki"],
    "chicken biryani": ["biryani"],
    "veg biryani": ["biryani"],
    "chole": ["chana masala", "chole bhature"],
    "kheer": ["rice pudding"],
    "maggi": ["instant noodles"],
    "pakoda": ["pakora"],
    "roti": ["chapati"],
    "beef tartare": ["steak tartare"],
    "pasta": [
        "fettuccine alfredo",
        "cacio e pepe",
        "baked ziti",
        *(n for n in GENERAL_NAMES if "pasta" in n or "spaghetti" in n),
    ],
    "pizza": [
        "margherita pizza",
        "pepperoni pizza",
        "vegetable pizza",
        "hawaiian pizza",
        "white pizza",
        "deep-dish pizza",
    ],
    "burrito arrachera": ["burrito"],
    "camarones empanizados al coco": ["fried shrimp"],
    "chilaquiles verdes": ["chilaquiles"],
    "coctel camaron": ["shrimp cocktail"],
    "elote preparado": ["elote"],
    "enchiladas huastecas": ["enchiladas"],
    "enchiladas verdes": ["enchiladas"],
    "milanesa": ["schnitzel"],
    "mojarra mojo ajo": ["whole fried fish"],
    "pozole rojo": ["pozole"],
    "pozole verde": ["pozole"],
    "quesadillas de pollo": ["quesadilla"],
    "tacos al pastor": ["tacos"],
    "tacos dorados": ["taquitos", "hard-shell tacos"],
    "tampiqueña res": ["carne asada"],
    "torta ahogada": ["torta sandwich"],
    "frijoles olla": ["bean soup"],
    "gai pad med ma muang himmaphan": ["cashew chicken"],
    "kaeng khiao wan": ["green curry"],
    "kaeng massaman": ["massaman curry"],
    "khao niao ma muang": ["mango sticky rice"],
    "pad krapow": ["thai basil stir-fry"],
    "por pia tod": ["fried spring rolls"],
    "tom yum goong": ["tom yum"],
}


def main(folder: str) -> None:
    workspace = Workspace(folder)
    dataset = Dataset(workspace, Release(workspace.release))
    rows = dataset.release.photos
    logits = (
        LOGIT_SCALE * dataset.photos(rows).embeddings.astype(np.float32) @ general_vectors(dataset.encoder).T
    )
    right = np.array(
        [np.isin(GENERAL_NAMES, [dish, *ALSO_RIGHT.get(dish, [])]) for dish in rows["dish_name"]]
    )
    hits = np.take_along_axis(right, np.argsort(-logits, axis=1)[:, :5], axis=1)
    scores = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
    for label, kept in {"all": np.ones(len(rows), bool), "on the list": right.any(axis=1)}.items():
        print(
            f"{label}: {rows['dish_name'][kept].nunique()} dishes, {kept.sum():,} photos, "
            f"top-1 {hits[kept, 0].mean():.3f}, top-5 {hits[kept].any(axis=1).mean():.3f}, "
            f"mean probability {scores[kept].mean():.3f}"
        )


if __name__ == "__main__":
    main(sys.argv[1])
