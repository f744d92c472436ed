"""What links to menus are called, and links that never lead to one."""

import re


def _words(alternatives: str) -> str:
    return rf"(?<![^\W\d_])({alternatives.replace(' ', '|')})(?![^\W\d_])"


MENU = re.compile(
    _words(
        r"\w{0,12}men[uüúù]e?s? menyn? meni \w{0,12}kaart \w{0,12}karten? cartes? cartas? card[aá]pio ementa"
    )
    + r"|jadłospis|jídelní|étlap|ruokalista|меню|μενού|メニュー|お品書き|菜单|菜單|메뉴|เมนู|thực đơn|תפריט",
    re.I,
)
COURSE = re.compile(
    _words(
        "food eats? dishes breakfast brunch lunch dinner supper drinks"
        " cocktails desserts? appetizers starters"
        " mains entr[eé]es sides salads? soups sandwiches burgers? pizz[ae][sn]? pasta sushi tacos tapas"
        " specials catering take-?away take-?out speisen vorspeisen essen getr(ä|ae)nke mittagstisch"
        " fr(ü|ue)hst(ü|ue)ck salate plats boissons comidas? platos bebidas postres piatti antipasti dolci"
    ),
    re.I,
)
# Which restaurants are one depends on `MENU` and `COURSE`. Further words for finding menus go here.
ALSO_MENU = re.compile(
    _words(
        r"men[uü]\w+ \w*menu\w* menyer menyy menüü meni[ouj]\w? menù jelovnik jedilnik jed[aá]ln[yý]"
        r" jidelni\w* jadlospis karta etlap itallap matsedel matseðill \w*kort ruokalistat? lounaslista"
        r" valgiaraštis ēdienkarte speiseplan speisenangebot listino ardoise formules? cardápios ementas"
        r" prijslijst price.?list thuc.?don oshinagaki shinagaki bill.of.fare κατάλογος јеловник мени"
    )
    + r"|献立|品書|御品|菜谱|菜譜|餐牌|菜品|菜色|차림표|식단|รายการอาหาร|قائمة|منيو|المنيو|منو|मेन्यू|मेनू|মেনু",
    re.I,
)
ALSO_COURSE = re.compile(
    _words(
        r"wines? beers? beverages? coffees? teas? bar cuisine kitchen bakery cakes pastries breads?"
        r" ramen noodles curries grill steaks seafood kids happy.?hour weine? biere? küche mittag\w*"
        r" abendessen gerichte hauptgerichte vins? bières déjeuner dîner vinos? raciones cocina"
        r" almuerzos? desayunos? vini birre cucina primi secondi bevande pranzo pratos vinhos sobremesas"
        r" gerechten dranken diner wijnen eten mat dryck drikke frokost lounas dania napoje nápoje"
        r" yemekler içecekler makanan minuman блюда напитки кухня"
    )
    + r"|料理|ランチ|ディナー|コース|ドリンク|フード|飲み物|飲物|饮品|飲品|음료|อาหาร",
    re.I,
)
GALLERY = re.compile(
    _words(
        r"\w{0,8}gal{1,2}[eé]r(y|i[aej]?|ie[ns]|ía|ii|ija|ij|ia[sn]?|ías|iet|isi) photos? photographs"
        r" pictures pics images albums? portfolio fotos? fotografi\w+ fotky fotók bilder billeder"
        r" myndir kuvat kuvia pildid nuotraukos impression(en|s) impressies? eindrücke einblicke immagini"
        r" imágenes imagenes imagens zdjęcia zdjecia slike képek kepek poze fotoğraflar resimler"
        r" hình.ảnh hinh.anh thư.viện \w{0,4}галере[яи] галери[яј]а? фото\w* снимки φωτογραφίες γκαλερί"
    )
    + r"|ギャラリー|写真|フォト|相册|相簿|图库|圖庫|照片|图片|갤러리|사진"
    + r"|แกลเลอรี|รูปภาพ|גלריה|תמונות|معرض|الصور|گالری|गैलरी",
    re.I,
)
ORDER = re.compile(_words("order bestellen commander pedir ordina"), re.I)
NEVER = re.compile(
    _words(
        "cart basket checkout warenkorb log-?in sign.?(in|up) account register privacy terms impressum"
        " datenschutz careers? jobs gift\\w* gutschein\\w* cadeaux? reserv\\w+ contact\\w* kontakt about blog"
        " news press feed wp-json wp-admin allergen\\w* cookies? nutrition anfahrt agb"
    ),
    re.I,
)
SOCIAL_HOST = re.compile(
    r"(^|\.)((facebook|instagram|twitter|tiktok|youtube|pinterest|linkedin|yelp|tripadvisor"
    r"|foursquare|whatsapp)(\.com?)?\.[a-z]+|(fb|vk|x)\.com|(fb|t|wa)\.me|youtu\.be|g\.page|threads\.net"
    r"|goo\.gl)\.?$"
)
MAP_OR_WIDGET_HOST = re.compile(
    r"(^|\.)(openstreetmap|waze|google|googletagmanager|apple|vimeo)(\.[a-z]{2,3}){1,2}$"
)


def names_a_menu(text: str) -> bool:
    return bool(MENU.search(text) or ALSO_MENU.search(text))
