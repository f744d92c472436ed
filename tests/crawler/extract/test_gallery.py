"""The photos that a page shows, and the links to more."""

import pytest

from crawler.extract import read_page
from crawler.extract.links import Rank
from crawler.extract.rendered import Rendering, State, read_rendering

HOME = "https://a.example/"


def photos(html):
    return [(p.url.removeprefix(HOME), p.caption, p.alt_text) for p in read_page(html.encode(), HOME).photos]


@pytest.mark.parametrize(
    "html",
    [
        '<img src="s.jpg" srcset="m.jpg 400w, big.jpg 900w">',
        '<picture><source srcset="big.jpg 900w"><img src="s.jpg"></picture>',
        '<img src="data:," data-src="big.jpg"><noscript><img src="s.jpg"></noscript>',
        '<a href="big.jpg"><div><span><img src="s.jpg" width="80"></span></div></a>',
        '<div><img src="s.jpg"><div><a class="lightbox" href="big.jpg">+</a></div></div>',
        '<a href="big.jpg">See it</a>',
        "<div style=\"background: linear-gradient(#000, #fff), url('big.jpg')\"></div>",
        "<style>.a{background:url(a.jpg)} @media (x){#b:before,.c{background:url(big.jpg)}}</style><p id=b>",
        '<img src="big-300x200.jpg"><img src="big.jpg"><img src="thumbs/big.jpg"><img src="big.jpg?w=90">',
    ],
)
def test_a_photo_is_taken_once_at_its_largest(html):
    assert photos(html) == [("big.jpg", None, None)]


@pytest.mark.parametrize(
    "html",
    [
        '<img src="olivelogo.jpg"><img src="btnNext.png">',
        '<a class="navbar-brand" href="/"><img src="olive.png"></a>',
        '<img src="a.png" alt="Map to the restaurant">',
        '<img src="instagram.png"><img src="shape-2.png"><img src="a.svg"><img src="b.jpg" width="60">',
        '<img src="https://maps.googleapis.com/maps/api/x?center=1">',
        "<style>body{background:url(paper.jpg) repeat}</style>",
        '<a href="https://pin.example/share?media=a.jpg">Share</a>',
    ],
)
def test_ornaments_are_left_out(html):
    assert photos(html) == []


def test_photos_that_only_sound_like_ornaments_stay():
    html = (
        '<p class="bg-brand"><img src="star.jpg"><img src="catalogo/maple.png"><img src="x?a"><img src="x?b">'
    )
    assert len(photos(html)) == 4


@pytest.mark.parametrize(
    ("card", "caption"),
    [
        ("<figure>{}<figcaption>Beef stew</figcaption></figure>", "Beef stew"),
        ('<a href="#" data-caption="&lt;b&gt;Beef stew&lt;/b&gt;">{}</a>', "Beef stew"),
        ("<div>{}<h3>Beef stew</h3><p>Better than our apple pie</p></div>", "Beef stew"),
        ("<div>{}<h3>Beef stew</h3><h3>Apple pie</h3></div>", None),
        ("<div>{}</div>", None),
    ],
)
def test_a_caption_is_its_own_photos(card, caption):
    html = card.format('<img src="1.jpg" alt="A bowl">') + card.replace("Beef", "Fish").format(
        '<img src="2.jpg">'
    )
    assert photos(html)[0] == ("1.jpg", caption, "A bowl")


def test_a_stylesheets_escapes_are_no_part_of_an_address():
    assert photos(r'<style>p{background:url("a\ b.jpg")}</style>') == [("a b.jpg", None, None)]


def test_a_sections_heading_is_no_caption():
    assert photos('<div><h2>Pizza</h2><img src="1.jpg"></div>') == [("1.jpg", None, None)]


@pytest.mark.parametrize(
    "link",
    ['"/x">Galería', '"/x">ギャラリー', '"/bildergalerie">Mehr', '"/about/photos">More', '"/x">Фотогалерея'],
)
def test_links_to_galleries(link):
    assert [each.rank for each in read_page(f"<a href={link}</a>".encode(), HOME).links] == [Rank.GALLERY]


def test_what_a_browser_drew_adds_to_the_pages_photos():
    drawn = Rendering([State(HOME, '<img src="2.jpg">'), State(HOME, '<img src="2.jpg"><img src="3.jpg">')])
    page = read_rendering(drawn, read_page(b'<img src="1.jpg">', HOME), HOME)
    assert sorted(photo.url for photo in page.photos) == [f"{HOME}{n}.jpg" for n in (1, 2, 3)]
