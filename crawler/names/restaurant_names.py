"""When two names are one restaurant's."""

from difflib import SequenceMatcher

from crawler.names import name_words

# Sources disagree on these: "The Olive" in one is "Olive Restaurant" in another.
FILLER = {"the", "and", "restaurant", "restaurante", "ristorante"}
KINDS = {"bar", "bistro", "cafe", "grill", "kitchen", "pizzeria", "trattoria", "osteria", "inc", "llc", "ltd"}
MIN_MISSPELT_LETTERS = 6  # A shorter word with another letter is another word: Roma and Rosa.


def significant_words(name: str) -> list[str]:
    return [word for word in name_words(name) if word not in FILLER]


def initials(words: list[str]) -> str:
    """Equal for spellings of one name, so that not every pair of names is compared."""
    return "".join(word for word in words if word not in KINDS)[:2] or "".join(words)[:2]


def starts_alike(words: list[str], others: list[str]) -> bool:
    shared = min(len(words), len(others))
    return bool(shared) and (words[:shared] == others[:shared] or "".join(words) == "".join(others))


def are_spellings(words: list[str], others: list[str]) -> bool:
    """Strict enough for the stalls of a food court, which share a position."""
    if not words or not others:
        return False
    if "".join(words) == "".join(others):
        return True
    fewer, more = sorted((set(words), set(others)), key=len)
    if fewer <= more:
        return more - fewer <= KINDS and not fewer <= KINDS
    if len(words) != len(others):
        return False
    differing = [pair for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_slip(*differing[0])


def _is_slip(word: str, other: str) -> bool:
    """One letter was added, or changed inside the word. At its end, Mario and Maria are two."""
    longest = max(len(word), len(other))
    if longest < MIN_MISSPELT_LETTERS or not (word + other).isalpha() or word[0] != other[0]:
        return False
    if len(word) == len(other) and (word[-1] != other[-1] or longest == MIN_MISSPELT_LETTERS):
        return False
    return (
        sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks()) == longest - 1
    )
