import numpy as np
import pytest

from crawler.regions.gazetteer import STATES, towns
from crawler.regions.geo import BoundingBox, distance_m, parse_point
from crawler.regions.typed import resolve_region
from menuset.errors import UserError


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        (" CALIFORNIA ", "california"),
        ("ca", "california"),
        ("Washington State", "washington"),
        ("Portland, OR", "portland-or"),
        ("portland maine", "portland-me"),
        ("Paris", "paris-france"),
        ("Paris, Texas, USA", "paris-tx"),
        ("San Francisco", "san-francisco-ca"),
        ("SAO PAULO", "sao-paulo-brazil"),
        ("München", "munich-germany"),
        ("Saint Louis, MO", "st-louis-mo"),
        ("London, ON", "london-canada"),
        ("New York, NY", "new-york-city-ny"),
        ("Washington, D.C.", "washington-dc"),
        ("37.7, -122.5, 37.8, -122.4", "37-7n-122-5w-37-8n-122-4w"),
    ],
)
def test_regions_as_people_type_them(text, slug):
    assert resolve_region(text).slug == slug


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Portland", '"Portland, OR".*"Portland, ME"'),
        ("Califrnia", 'did you mean "California"'),
        ("", "a US state"),
        ("38,-122,37,-121", "not a box"),
        ("37,-122", "not a box"),
        ("nan,1,2,3", "not a box"),
    ],
)
def test_an_unclear_region_says_what_to_type(text, message):
    with pytest.raises(UserError, match=message):
        resolve_region(text)


def test_a_state_says_how_to_get_the_city_of_its_name():
    assert '"New York, NY"' in resolve_region("New York").description


@pytest.mark.slow
def test_each_state_covers_all_its_towns():
    regions = {code: resolve_region(code) for code in STATES}
    american = [town for town in towns() if town.state]
    assert len(american) > 10_000
    assert [t.label for t in american if not regions[t.state].contains(t.latitude, t.longitude)] == []


def test_a_state_has_its_deserts_and_small_towns_but_not_its_neighbours():
    california = resolve_region("california")
    assert california.contains(36.46, -116.87) and california.contains(32.9, -118.5)
    assert not california.contains(39.53, -119.81, "NV")
    assert california.places[0] == "Los Angeles, CA" and "Alturas, CA" in california.places
    assert "Reno, NV" not in california.places and len(california.boxes) <= 30


def test_distances_and_boxes():
    assert distance_m(0, 0, np.array([0, 1]), np.array([0, 0])) == pytest.approx([0, 111_195], abs=1)
    box = BoundingBox.around(60, 10, 1000)
    assert box.radius_m == pytest.approx(1414, rel=0.01)
    assert [part.contains(60.001, 10.001) for part in box.quarters()] == [False, False, False, True]


def test_points():
    assert parse_point(" (37.5, −122) ") == (37.5, -122)
    for text in ("-122,37", "37", "here", "nan,1"):
        with pytest.raises(UserError, match="LAT,LON"):
            parse_point(text)
