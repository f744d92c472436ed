from unittest.mock import ANY

import numpy as np
import pytest

from recognition.evaluation import ranking
from recognition.evaluation.ranking import random_menus, rank_on_menus


def rank_among_all(score, photo_codes, name_codes, right):
    menu = np.arange(len(right)), np.arange(len(name_codes))
    return rank_on_menus(score, photo_codes, name_codes, right, [menu])


def test_calibration_error_is_the_gap_between_confidence_and_top1(monkeypatch):
    monkeypatch.setattr("recognition.evaluation.ranking.NAME_CHUNK", 1)
    scores = np.log([[0.75, 0.25]] * 4 + [[0.95, 0.05]] * 4)
    ranks = rank_among_all(*look_up(scores), np.array([0, 0, 0, 1, 0, 0, 1, 1]))
    assert ranks.calibration_error() == pytest.approx((0 + 0.45) / 2)


def look_up(scores):
    """A score function, photo codes and name codes that give this matrix."""
    scores = np.array(scores, float)
    return lambda photos, names: scores[np.ix_(photos, names)], *map(np.arange, scores.shape)


def test_worked_example():
    ranks = rank_among_all(*look_up([[9, 1, 2, 3, 4], [5, 3, 4, 2, 1]]), np.array([0, 1]))
    assert ranks.metrics() == {
        "ranking_loss": 0.25,
        "top1_distance": 0.75,
        "top1": 0.5,
        "calibration_error": ANY,
    }
    assert [ranks.top(k) for k in (2, 3)] == [0.5, 1]


@pytest.mark.parametrize("scores", [[1, 1, 1], [1, 1 - 1e-6, 1], [np.nan, 0, 0], [1, np.nan, np.nan]])
def test_ties_and_nan_count_against_the_right_name(scores):
    ranks = rank_among_all(*look_up([scores]), np.array([0]))
    assert ranks.metrics() == {"ranking_loss": 1, "top1_distance": 0, "top1": 0, "calibration_error": ANY}


def test_a_menu_of_one_name_earns_nothing():
    menus = [(np.array([0]), np.array([0])), (np.array([1]), np.array([0, 1]))]
    problem = *look_up([[1, 0], [1, 0]]), np.array([0, 1])
    assert rank_on_menus(*problem, menus).metrics()["top1"] == 0
    assert set(rank_on_menus(*problem, menus[:1]).metrics().values()) == {None}


@pytest.mark.parametrize("seed", range(5))
def test_chunks_give_the_plain_count(seed, monkeypatch):
    monkeypatch.setattr(ranking, "PHOTO_CHUNK", 3)
    monkeypatch.setattr(ranking, "NAME_CHUNK", 4)
    rng = np.random.default_rng(seed)
    scores, right = rng.integers(5, size=(11, 14)), rng.integers(14, size=11)
    expected = [(row >= row[answer]).sum() - 1 for row, answer in zip(scores, right, strict=True)]
    assert rank_among_all(*look_up(scores), right).ahead.tolist() == expected


@pytest.mark.parametrize(
    ("count", "sizes"), [(1, {1}), (4, {4}), (12, {10, 11, 12}), (50, set(range(10, 21)))]
)
def test_random_menus_hold_the_right_name_among_distinct_ones(count, sizes):
    right = np.arange(300) % count
    menus = [menu.tolist() for _, menu in random_menus(right, count, seed=0)]
    assert {len(menu) for menu in menus} == sizes
    for menu, answer in zip(menus, right, strict=True):
        assert answer in menu
        assert len(set(menu) & set(range(count))) == len(menu)


def test_random_menus_follow_the_seed():
    first, again, other = (
        [m.tolist() for _, m in random_menus(np.arange(5), 50, seed)] for seed in (0, 0, 1)
    )
    assert first == again != other


def test_guessing_loses_half():
    right = np.arange(2000) % 40
    scores = np.random.default_rng(0).normal(size=(2000, 40))
    metrics = rank_on_menus(*look_up(scores), right, random_menus(right, 40, seed=0)).metrics()
    assert metrics["ranking_loss"] == pytest.approx(0.5, abs=0.03)
