import subprocess
import sys
from dataclasses import replace

import pyarrow as pa
import pytest

from curation.duplicates.features import FEATURES
from curation.duplicates.verified_pairs import PAIR_CHECK
from curation.duplicates.within_name import SEARCH
from curation.photos.inspection import INSPECTION
from menuset.compute.code_hash import code_hash
from tests.helpers import write

FILES = {
    "__init__": "",
    "limits": """
from enum import Enum
SIDE = 64
UNUSED = 1
TABLE = {"a": 1}
TABLE["b"] = 2
class Why(Enum):
    SMALL = "small"
    LARGE = "large"
""",
    "late": "def double(size):\n    return 2 * size",
    "work": '''
from math import floor
from kit import limits
from kit.limits import TABLE, Why
size = 5
def _is_small(size: int, margin=3):
    """Under the limit."""
    from .late import double
    return double(floor(size)) + margin < limits.SIDE + TABLE["b"]  # Why.
def compute(contents):
    return [{"why": Why.SMALL.value if _is_small(len(content)) else ""} for content in contents]
''',
}
# Prints whether the work had to be done.
SCRIPT = """
import pyarrow as pa, pathlib, types
from menuset.compute.cached_map import Computation, cached_map
from kit.work import compute
asked = []
shards = lambda ids: asked.append(ids) or [types.SimpleNamespace(keys=ids, read=lambda: [b"x" * 20])]
work = Computation("try", "", pa.schema({"why": pa.string()}), compute)
table = cached_map(pathlib.Path("cache"), work, ["1"], shards)
print(bool(asked), table["why"][0])
"""


def python(script, folder):
    return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder, text=True).strip()


def install(folder, old="", new=""):
    assert old in repr(FILES)
    for name, text in FILES.items():
        write(folder / "kit" / f"{name.replace(old, new)}.py", text.replace(old, new))


def hashed(folder, old="", new=""):
    install(folder, old, new)
    script = (
        "from menuset.compute.code_hash import *; from kit.work import compute; print(code_hash(compute))"
    )
    return python(script, folder)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("SIDE = 64", "SIDE = 32", True),
        ("margin=3", "margin=4", True),
        ("2 * size", "3 * size", True),
        ('"] = 2', '"] = 3', True),
        ('"small"', '"tiny"', True),
        ("import floor", "import ceil as floor", True),
        ("UNUSED = 1", "UNUSED = 2", False),
        ("size = 5", "size = 6", False),
        ('"large"', '"huge"', False),
        ("Under the limit", "Other words", False),
        ("# Why.", "", False),
        ("size: int", "size: float", False),
        ("limits", "bounds", False),
    ],
)
def test_only_the_code_that_is_reached_counts(tmp_path, old, new, changes):
    assert (hashed(tmp_path / "before") != hashed(tmp_path / "after", old, new)) == changes


def test_a_changed_constant_gives_fresh_results(workspace):
    install(workspace)
    assert python(SCRIPT, workspace) == "True small"
    install(workspace, "UNUSED = 1", "UNUSED = 2")
    assert python(SCRIPT, workspace) == "False small"
    install(workspace, "SIDE = 64", "SIDE = 32")
    assert python(SCRIPT, workspace) == "True"


@pytest.mark.parametrize("work", [SEARCH, PAIR_CHECK])
def test_a_key_follows_the_work_that_it_builds_on(work):
    assert work.builds_on is FEATURES
    assert (
        replace(work, builds_on=replace(FEATURES, compute=INSPECTION.compute)).folder_name != work.folder_name
    )
    assert replace(work, schema=pa.schema({"other": pa.int8()})).folder_name != work.folder_name


def test_embeddings_keep_their_folders_only_while_their_pixels_are_made_alike():
    from recognition.data.embeddings import _embedding
    from recognition.encoder import cpu_encoder
    from recognition.encoder.base import square_pixels

    work = _embedding("embed-photos", encoder := cpu_encoder(), len)
    assert work.folder_name == f"embed-photos-siglip2-75de2d55ec2d-{encoder.precision}"
    # If the pixels changed, change the embeddings' version too. Then record the new hash.
    assert code_hash(square_pixels) == "49131af57806f5f8"
