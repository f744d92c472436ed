import shutil
from pathlib import Path

from curation.release.difference import describe_difference
from curation.release.reader import Release
from tests.helpers import HERE, curate, run, set_params, write, write_photos


def test_what_was_added_removed_and_moved_is_counted_and_named(workspace):
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 6, "cafe/pie": 2, "bar/nuts": 1}))
    old = Release(Path(shutil.copytree(curate().folder, "old")))
    assert describe_difference(old, old).count("none added, removed or moved") == 3

    shutil.rmtree(HERE.datasets)
    shutil.rmtree("photos/bar")
    Path("photos/cafe/soup/5.jpg").rename("photos/cafe/pie/5.jpg")
    set_params(release={"version": "1.1.0"})
    run("crawl", "folder", write_photos("photos", {"inn/stew": 7}))
    new = curate()
    text = describe_difference(old, new)

    assert text.startswith("Version 1.0.0 -> 1.1.0\n")
    assert "Restaurants: 2 -> 2\n  1 added\n    inn\n  1 removed\n    bar\n" in text
    assert "  1 added\n    stew at inn\n  1 removed\n    nuts at bar\n" in text
    assert "    soup at cafe: train -> few_photos train" in text
    assert "Photos: 9 -> 15\n  7 added\n" in text and "and 2 more\n  1 removed\n" in text
    pies = old.photos[old.photos["dish_name"] == "pie"].merge(new.photos, on="photo_id")
    moved = 6 + (pies["few_photos_split_x"] != pies["few_photos_split_y"]).sum()
    assert f"  {moved} moved between splits\n" in text and "(soup): train -> few_photos" in text
    assert "  1 moved between dishes\n" in text and text.endswith("soup at cafe -> pie at cafe")


def test_prices_are_compared_through_a_merge(workspace):
    def built(*rows):
        run("crawl", "table", write("t.csv", "\n".join(["restaurant,dish,menu,price,photo", *rows])))
        return curate()

    write_photos("p", {"a": 1})
    same = ("Cafe,Broth,Lunch,4,p/a/0.jpg", "Cafe,Soup,Lunch,4,")
    old = built(*same, "Cafe,Pie,Lunch,5,", "Cafe,Pie,Dinner,7,", "Cafe,Tea,Bar,2,")
    old = Release(Path(shutil.copytree(old.folder, "old")))
    ids = old.dishes.set_index("name")["dish_id"]
    write(HERE.overrides, f"id,action,to\n{ids['Broth']},merge,{ids['Soup']}\n")
    text = describe_difference(
        old, built(*same, "Cafe,Pie,Lunch,5,", "Cafe,Pie,Dinner,7.5,", "Cafe,Tea,Drinks,2,")
    )

    assert text.endswith(
        "Dishes: 4 -> 3\n  1 merged or given another id\n    Broth at Cafe -> Soup at Cafe\n"
        "  1 moved between splits\n    Soup at Cafe: no split -> few_photos train\n"
        "  1 changed in price\n    Pie at Cafe: 7 (Dinner), 5 (Lunch) -> 7.5 (Dinner), 5 (Lunch)\n"
        "Photos: 1 -> 1\n  none added, removed or moved"
    )
