"""Whether a photo shows food at all, from its embedding and two lists of descriptions."""

import numpy as np

from recognition.encoder import cpu_encoder
from recognition.encoder.base import LOGIT_SCALE, Encoder
from recognition.encoder.kept_texts import kept_vectors

# fmt: off
FOOD = (
    "food", "a dish served at a restaurant", "a plate of food", "a bowl of food", "a close-up of food",
    "a meal on a table", "takeaway food in a box", "a hand holding food", "street food", "home cooking",
    "food cooking in a pan", "a buffet", "a drawing of a plate of food", "breakfast", "a snack", "soup",
    "stew", "curry", "salad", "noodles", "pasta", "rice", "porridge", "dumplings", "sushi", "pizza",
    "a burger", "a sandwich", "a wrap", "tacos", "grilled meat", "skewers", "sausages", "fried food",
    "chicken", "fish", "seafood", "eggs", "cheese", "tofu", "beans", "vegetables", "fruit", "a sauce or dip",
    "bread", "flatbread", "pastries", "pancakes", "a dessert", "a decorated cake", "ice cream", "sweets",
    "a drink", "a cup of coffee", "tea", "a cocktail", "a glass of beer", "wine", "juice or a smoothie",
    "a bottle or can of drink", "chinese food", "japanese food", "korean food", "southeast asian food",
    "indian food", "middle eastern food", "african food", "european food", "mexican food",
    "south american food",
)
NOT_FOOD = (
    "a person", "a selfie", "a group of people", "a child", "a crowd at an event", "people playing sport",
    "restaurant staff", "a dog", "a cat", "a wild animal", "a bird", "the interior of a restaurant",
    "a dining room with empty tables and chairs", "a bar with stools", "a shop counter",
    "the inside of a shop", "a kitchen", "a living room", "a bedroom", "a bathroom", "an office",
    "a decorated wall", "a shop front", "the outside of a restaurant", "a patio", "a building", "a street",
    "a car park", "a city skyline", "a monument", "a vehicle", "a landscape", "mountains", "a beach",
    "a waterfall", "trees in a park", "flowers in a garden", "the sky", "a printed menu with prices",
    "a menu board on a wall", "a receipt", "a screenshot", "a document", "a page of text", "handwriting",
    "a sign", "a logo", "an icon", "a map", "a chart", "a cartoon character", "a painting", "clothes",
    "furniture", "an electronic device", "a toy", "a blank image",
)
# fmt: on
PROMPTS = [f"a photo of {subject}." for subject in (*FOOD, *NOT_FOOD)]
CHUNK = 8_192


def not_food_probability(photo_embeddings: np.ndarray, encoder: Encoder | None = None) -> np.ndarray:
    """From 0 to 1 for each row. Drinks and desserts are food. The encoder is `base` unless given."""
    probability = np.empty(len(photo_embeddings), np.float32)
    for start in range(0, len(probability), CHUNK):
        chunk = np.asarray(photo_embeddings[start : start + CHUNK], np.float32)
        logits = LOGIT_SCALE * chunk @ prompt_vectors(encoder or cpu_encoder()).T
        lead = logits[:, len(FOOD) :].max(axis=1) - logits[:, : len(FOOD)].max(axis=1)
        probability[start : start + CHUNK] = (1 + np.tanh(lead)) / 2
    return probability


def prompt_vectors(encoder: Encoder) -> np.ndarray:
    return kept_vectors(encoder, PROMPTS, "the descriptions of food and of other things")
