import numpy as np
import pandas as pd
import pytest

from curation.duplicates import hamming_search, partitioned_search
from curation.duplicates.candidates import candidate_pairs
from curation.duplicates.hashes import NO_HASHES, Hashes
from curation.duplicates.votes import CANDIDATES_PER_PHOTO, MIN_VOTES
from menuset.compute import cached_map, partitions
from menuset.compute.keys import sorted_keys
from tests.helpers import HERE, set_params
from tests.ray_cluster import running_cluster


class Stored:
    workspace = HERE

    def __init__(self, photos, each=40):
        self.random = np.random.default_rng(0)
        self.rows = self.random.integers(0, 2**64, (photos, each), np.uint64)
        self.hashes = self.random.integers(0, 2**64, photos, np.uint64)
        self.counts, self.starts = np.full(photos, each), np.arange(photos)

    def codes(self, photos):
        return self.rows[photos].ravel()

    def pairs(self, sought=None):
        return candidate_pairs(self.hashes, self, sought).tolist()

    def noise(self, *shape):
        return np.packbits(self.random.random((*shape, 64)) < 0.1, axis=-1).view("u8")[..., 0]


@pytest.fixture
def partitioned(workspace, monkeypatch):
    monkeypatch.setattr(partitioned_search, "MOST_CODES_IN_MEMORY", 0)


@pytest.fixture(params=["in memory", "partitioned"])
def either_way(request):
    if request.param == "partitioned":
        request.getfixturevalue("partitioned")


def test_a_shared_logo_gives_few_candidates_and_hides_no_copy(either_way):
    stored = Stored(2000)
    stored.rows[:, :30] = stored.rows[0, :30]
    stored.rows[1500] = stored.rows[7]
    assert [7, 1500] in (pairs := stored.pairs())
    assert len(pairs) <= 3 * CANDIDATES_PER_PHOTO * 2000


def test_a_crop_of_a_much_repeated_picture_is_a_candidate(either_way):
    stored = Stored(500)
    stored.rows[:100], stored.hashes[:100] = stored.rows[0], stored.hashes[0]
    stored.rows[400, :10] = stored.rows[0, :10]
    assert [0, 400] in stored.pairs()


def with_six_copies_each():
    """More than a photo keeps, so that the pairs' weights matter."""
    stored = Stored(600)
    stored.rows[:300] = stored.rows[300:350].repeat(6, axis=0) ^ stored.noise(300, 40)
    return stored


def test_a_cluster_finds_the_same_pairs(partitioned, monkeypatch):
    stored = with_six_copies_each()
    here = stored.pairs()
    monkeypatch.delattr(partitioned_search, "run_here")
    with running_cluster() as cluster:
        set_params(compute={"ray": cluster.address})
        assert stored.pairs() == here


def test_neither_workers_nor_the_order_on_disk_change_the_pairs(partitioned, monkeypatch):
    stored = with_six_copies_each()
    alone = stored.pairs()
    assert len(alone) > 300
    stored.starts = stored.random.permutation(600)
    monkeypatch.setattr(partitioned_search, "BLOCK_PHOTOS", 7)
    monkeypatch.setattr(partitions, "BUFFERED_ROWS", 5000)
    monkeypatch.setattr(cached_map, "SMALL_JOB_BYTES", 0)
    monkeypatch.setenv("MENUSET_WORKERS", "2")
    assert stored.pairs() == alone


def test_a_sought_photo_finds_its_copies_also_through_its_twins(partitioned):
    stored = Stored(500)
    stored.rows[:3], stored.hashes[:3] = stored.rows[0], stored.hashes[0]
    for copy, original in ((400, 0), (401, 10), (402, 20)):
        stored.rows[copy, :10] = stored.rows[original, :10]
    pairs = stored.pairs(np.isin(np.arange(500), [2, 401]))
    assert [0, 400] in pairs and [10, 401] in pairs and [20, 402] not in pairs


@pytest.mark.parametrize("photos", [30_000, 540_000, 5_000_000, 10_000_000, 50_000_000])
def test_the_tables_find_a_hard_copy_at_any_size(photos):
    flips = Stored(1).noise(1000, 53)
    masks = partitioned_search.key_masks((160 * photos).bit_length() + hamming_search.SPARE_BITS)
    votes = np.any([flips & mask == 0 for mask in masks], axis=0) & (np.bitwise_count(flips) <= 9)
    assert np.mean(votes.sum(axis=1) >= MIN_VOTES) >= 0.98


@pytest.mark.parametrize("seed", range(3))
def test_close_pairs_do_not_depend_on_where_blocks_end(seed, monkeypatch):
    random = np.random.default_rng(seed)
    codes = random.permutation(random.integers(0, 2**64, 200, np.uint64).repeat(random.integers(1, 8, 200)))
    whole = hamming_search.close_pairs(codes, 0, 4)
    equal = np.triu(codes[:, None] == codes, 1) & ((codes[:, None] == codes).sum(axis=1) <= 4)
    assert whole.tolist() == np.argwhere(equal).tolist()
    monkeypatch.setattr(hamming_search, "BLOCK", 7)
    monkeypatch.setattr(hamming_search, "TINY", 0)
    assert hamming_search.close_pairs(codes, 0, 4).tolist() == whole.tolist()
    sought = random.random(len(codes)) < 0.1
    some = hamming_search.close_pairs(codes, 0, 4, sought=sought)
    assert some.tolist() == whole[sought[whole].any(axis=1)].tolist()


def test_hashes_read_as_a_dictionary():
    hashes = Hashes(sorted_keys(["bb", "aa"]), np.array([1, 2**64 - 1], np.uint64))
    assert dict(hashes) == {"aa": "0000000000000001", "bb": "f" * 16}
    assert {"a", "aa", "aaa", "z"} & hashes.keys() == {"aa"}
    ids = pd.Series(["bb", "aaa", "aa"], [5, 6, 7], "str")
    for each in (hashes, NO_HASHES):
        assert each.of(ids).equals(ids.map(dict(each)).astype("str"))
    assert ids.map(hashes).astype("str").equals(hashes.of(ids))
    assert "aa" not in NO_HASHES
