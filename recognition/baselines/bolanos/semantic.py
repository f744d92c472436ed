"""The high-level description of a photo: probabilities over 11 food groups and 200 dishes.

The paper buys these from the LogMeal API. Here SigLIP 2 gives them, over dishes popular around the world.
"""

import numpy as np

from recognition.encoder.base import LOGIT_SCALE
from recognition.evaluation.ranking import log_sum_exp

_GROUPS = """
    bread, dairy product, dessert, egg, fried food, meat, noodles or pasta, rice, seafood, soup,
    vegetables or fruit
"""
_DISHES = """
    pizza, lasagna, spaghetti bolognese, spaghetti carbonara, ravioli, gnocchi, risotto, bruschetta,
    caprese salad, minestrone, tiramisu, panna cotta, cannoli, focaccia, pesto pasta, croissant, quiche,
    crepes, onion soup, ratatouille, beef bourguignon, steak tartare, mussels, creme brulee, macarons,
    cheese fondue, duck confit, paella, gazpacho, spanish omelette, patatas bravas, croquettes, churros,
    grilled octopus, fried calamari, cured ham, custard tart, fish and chips, full english breakfast,
    shepherd's pie, roast beef, scones, schnitzel, sausages, pretzel, goulash, pierogi, borscht, meatballs,
    beef stroganoff, apple strudel, smoked salmon, greek salad, moussaka, gyros, souvlaki, baklava, hummus,
    falafel, shawarma, kebab, tabbouleh, shakshuka, stuffed vine leaves, couscous, tagine, lentil soup,
    injera, jollof rice, hamburger, cheeseburger, hot dog, french fries, onion rings, fried chicken,
    chicken wings, chicken nuggets, barbecue ribs, pulled pork, steak, pork chop, roast chicken, lamb chops,
    meatloaf, macaroni and cheese, mashed potatoes, club sandwich, grilled cheese sandwich, caesar salad,
    coleslaw, clam chowder, chili con carne, gumbo, lobster, crab cakes, oysters, grilled salmon,
    grilled shrimp, scallops, poutine, poke bowl, pancakes, waffles, french toast, omelette, scrambled eggs,
    eggs benedict, bagel, avocado toast, porridge, yogurt with granola, fruit salad, green salad,
    tomato soup, chicken soup, grilled vegetables, apple pie, cheesecake, chocolate cake, carrot cake,
    brownie, cookies, donuts, cupcake, ice cream, cinnamon roll, flan, rice pudding, tacos, burrito,
    quesadilla, enchiladas, nachos, guacamole, tamales, fajitas, pozole, empanadas, ceviche, arepas,
    feijoada, jerk chicken, rice and beans, fried plantains, butter chicken, chicken tikka masala,
    tandoori chicken, biryani, dal, palak paneer, chana masala, samosa, naan, dosa, pakora, gulab jamun,
    fried rice, chow mein, dumplings, steamed buns, spring rolls, peking duck, kung pao chicken,
    sweet and sour pork, mapo tofu, hot pot, wonton soup, hot and sour soup, congee, char siu,
    stir-fried vegetables, sushi, sashimi, ramen, udon, tempura, tonkatsu, teriyaki chicken, yakitori,
    miso soup, okonomiyaki, japanese curry, edamame, bibimbap, bulgogi, kimchi, tteokbokki, pad thai,
    green curry, tom yum, papaya salad, mango sticky rice, pho, banh mi, summer rolls, satay, nasi goreng,
    rendang, laksa, chicken adobo
"""
GROUPS, DISHES = ([name.strip() for name in names.split(",")] for names in (_GROUPS, _DISHES))
CLASSES = GROUPS + DISHES


def semantic_features(photo_embeddings: np.ndarray, class_embeddings: np.ndarray) -> np.ndarray:
    """The groups' probabilities and then the dishes', each part summing to one."""
    logits = LOGIT_SCALE * photo_embeddings.astype(np.float32) @ class_embeddings.astype(np.float32).T
    parts = np.split(logits, [len(GROUPS)], axis=1)
    return np.hstack([np.exp(part - log_sum_exp(part)[:, None]) for part in parts])
