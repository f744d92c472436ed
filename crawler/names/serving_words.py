"""What the name of a menu or a section says about its servings. Prices speak for other languages."""

import re
from enum import IntEnum
from functools import lru_cache
from unicodedata import normalize


class Serving(IntEnum):
    """The nearest to an ordinary one first."""

    ORDINARY = 0
    REDUCED = 1  # For children, at happy hour, or as an add-on.
    LARGE = 2  # Perhaps: "Family favourites" and "Bottles" can be single servings too.
    CATERING = 3


def _words(spaced: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(normalize("NFKC", rf"\b({spaced})\b|{unspaced}"))


WORDS = {
    Serving.CATERING: _words(
        r"[ck]atering\w*|trays?(?! ?bake)|(half|full) pans?|traiteur|party-?service|banquets?|banquetes"
        r"|bankett\w*|banchetti|кейтеринг\w*|банкет\w*|đặt tiệc",
        "ケータリング|仕出し|オードブル|外烩|外燴|到會|케이터링|출장|จัดเลี้ยง|تموين|ولائم|קייטרינג",
    ),
    Serving.LARGE: _words(
        r"famil\w+|famigli\w+|famíli\w+|rodzin\w+|aile|семейн\w+|keluarga|gia đình|party|parties|fiestas?"
        r"|festas?|groups?|groupes?|grupos?|gruppen\w*|bulk|packs?|buckets?|platters?|platten?|plateaux?"
        r"|bandejas?|charolas?|vassoi\w*|tepsi|shar(e|ing)|crowd|events?|eventos|dozen|pound|kilo|kg|whole"
        r"|(serves|feeds) \d+|bottles?|bouteilles?|botellas?|bottigli[ae]|garrafas?|\w*flaschen?\w*"
        r"|fles(sen)?|butelk\w|şişe|бутылк\w|pitchers?|jugs?|carafes?|jarras?|growlers?",
        "ファミリー|パーティ|ボトル|宴会|家庭|派对|派對|瓶|패밀리|단체|보틀|ครอบครัว|عائل|משפחתי",
    ),
    Serving.REDUCED: _words(
        r"kid(s|dies?|z)?|child(ren)?s?|juniors?|seniors?|little ones|kinder\w*|enfants?|niñ[oa]s|infantil\w*"
        r"|bambin[io]|bimbi|crianças?|barn(e?men\w+)|børne\w+|lasten\w*|dzieci\w*|dětsk\w+|gyerek\w*|çocuk"
        r"|детск\w+|дитяч\w+|παιδικ\w+|anak|trẻ em|happy ?hours?|hora feliz|heure heureuse|after ?work"
        r"|early bird|счастлив\w+ час\w*|add[- ]?ons?|extras|toppings",
        "キッズ|お子様|お子さま|こども|子供|ハッピーアワー"
        "|儿童|兒童|欢乐时光|歡樂時光|어린이|키즈|해피 ?아워|เด็ก|أطفال|ילדים",
    ),
}
# "Dine-in & catering" is the ordinary menu too.
EVERYDAY_TOO = re.compile(
    r"\b(dine[- ]?in|take[- ]?(out|away)|restaurant\w?|caf[eé]|deli|grill|bakery|kitchen|dinner)"
    r" ?(&|and|/|\+|und|et|y) "
)
HEADCOUNT = re.compile(
    r"\b(serves|feeds)\D{0,9}([4-9]|[1-9]\d)|\b(half|full)[- ](tray|pan)\b"
    r"|(?<!\d)([4-9]|[1-9]\d) ?(people|guests|pers(ons|onen|onnes|onas|one)\b|pessoas|osób|人前|人份|인분)",
    re.I,
)


@lru_cache(maxsize=100_000)
def serving_of(label: str) -> Serving:
    plain = normalize("NFKC", label).lower()
    serving = next((serving for serving, words in WORDS.items() if words.search(plain)), Serving.ORDINARY)
    return Serving.ORDINARY if serving == Serving.CATERING and EVERYDAY_TOO.search(plain) else serving
