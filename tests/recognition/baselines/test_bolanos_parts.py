"""The mathematics of the bolanos model, and its word vectors."""

import gzip

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from menuset.errors import UserError
from recognition.baselines.bolanos import network, semantic, training, words

IS_RIGHT = torch.tensor([True, False, True, False])
rights = st.lists(st.integers(0, 9), max_size=30).map(lambda names: np.array([*names, 3, 12]))


def test_euclidean_similarity_on_a_worked_example():
    names = torch.tensor([[1.0, 1], [4, 5], [1, 2]])
    assert network.euclidean(torch.ones(1, 2), names)[0].tolist() == pytest.approx([1, 1 / 6, 1 / 2])


def test_pearson_similarity_is_the_absolute_correlation():
    codes = np.random.default_rng(0).normal(3, size=(7, 20))
    codes[6] = 5 - 2 * codes[0]
    found = network.pearson(torch.tensor(codes[:3]), torch.tensor(codes[3:])).numpy()
    assert found == pytest.approx(np.abs(np.corrcoef(codes)[:3, 3:]))
    assert found[0, 3] == pytest.approx(1)


def test_both_losses_on_worked_examples():
    similarity = torch.tensor([0.8, 0.8, 1, 0])
    entropy, contrastive = (
        network.cross_entropy(similarity, IS_RIGHT),
        network.contrastive(similarity, IS_RIGHT),
    )
    assert entropy.tolist() == pytest.approx([0.22314, 1.60944, 0, 0], abs=1e-5)
    assert contrastive.tolist() == pytest.approx([0.02, 0.32, 0, 0], abs=1e-6)


@pytest.mark.parametrize("loss", network.LOSSES)
@pytest.mark.parametrize("similarity", network.SIMILARITIES)
def test_equal_and_constant_codes_keep_the_gradients_finite(similarity, loss):
    codes = torch.tensor([[1.0, 2, 3], [1, 2, 3], [0, 0, 0], [0, 0, 0]], requires_grad=True)
    paired = network.SIMILARITIES[similarity](codes, codes.detach()).diagonal()
    network.LOSSES[loss](paired, IS_RIGHT).sum().backward()
    assert codes.grad.isfinite().all()


@given(rights)
def test_a_wrong_name_is_another_training_name(right):
    wrong = training.wrong_names(right, np.random.default_rng(0))
    assert (wrong != right).all()
    assert set(wrong) <= set(right)


@given(rights)
def test_sample_weights_make_every_name_count_the_same(right):
    totals = np.bincount(right, training.sample_weights(right))[np.unique(right)]
    assert totals == pytest.approx(len(right) / len(totals))


def test_the_semantic_vector_is_two_distributions():
    assert (len(set(semantic.GROUPS)), len(set(semantic.DISHES))) == (11, 200)
    classes = np.eye(211, 768)
    (features,) = semantic.semantic_features(0.1 * classes[[4]] + 0.2 * classes[[30]], classes)
    assert (features[:11].sum(), features[11:].sum()) == pytest.approx((1, 1), abs=1e-5)
    assert (features[:11].argmax(), features[11:].argmax()) == (4, 19)


def test_a_name_has_the_same_code_beside_longer_ones_and_word_order_counts():
    others = np.random.default_rng(0).normal(size=(2, 300)).astype(np.float32)
    model = network.Network(["semantic"], torch.eye(2, 300))
    codes = model.name_codes([[0, 3], [1, 2, 3, 0], [3, 0]], others)
    assert codes[0] == pytest.approx(model.name_codes([[0, 3]], others)[0], abs=1e-6)
    assert codes[0] != pytest.approx(codes[2], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Jalapen\u0303o POPPERS (6)", ["jalapeño", "poppers", "6"]),
        ("पनीर टिक्का", ["पनीर", "टिक्का"]),
        ("🍕", ["🍕"]),
        ("ha " * 1000, ["ha"] * words.MAX_WORDS),
    ],
)
def test_words_of_a_name(name, expected):
    assert words.words_of(name) == expected


def numberbatch(terms):
    lines = [f"{len(terms)} 300", *(term + f" {value}" * 300 for term, value in terms.items())]
    return "\n".join([*lines, ""]).encode()


def test_numberbatch_gives_english_then_spanish_then_a_fixed_random_vector(tmp_path):
    path = tmp_path / "all.txt.gz"
    terms = {"/c/es/pan": 1, "/c/en/pan": 2, "/c/es/piña": 3, "/c/fr/pain": 4}
    path.write_bytes(gzip.compress(numberbatch(terms)))
    pan, pina, pain, other = words.numberbatch_vectors(["pan", "piña", "pain", "other"], path)
    assert (set(pan), set(pina)) == ({2}, {3})
    assert np.linalg.norm(pain) == pytest.approx(1, abs=0.2)
    assert abs(pain @ other) < 0.3
    assert (words.numberbatch_vectors(["pain"], path)[0] == pain).all()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("missing.txt", None),
        ("empty.txt", b""),
        ("narrow.txt", b"1 2\npan 1 2\n"),
        ("cut.txt", numberbatch({"pan": 1})[:-20]),
        ("short.txt", numberbatch({"pan": 1}).replace(b"1 300", b"2 300")),
        ("cut.txt.gz", gzip.compress(numberbatch({"pan": 1}))[:-10]),
        ("vectors.h5", b"\x89HDF\r\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_numberbatch_file_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=name):
        words.numberbatch_vectors(["pan"], tmp_path / name)


def test_both_published_formats_are_read(shared, monkeypatch):
    folder = shared / "pages" / "numberbatch"
    assert words.numberbatch_vectors(["##"], folder / "sample_en.txt")[0, :2] == pytest.approx(
        [-0.0264, 0.0468]
    )
    # The multilingual sample holds only Afrikaans, which is passed over unless it is asked for.
    multilingual = folder / "sample.txt.gz"
    unknown = words.numberbatch_vectors(["a.s"], folder / "sample_en.txt")
    assert (words.numberbatch_vectors(["a.s"], multilingual) == unknown).all()
    monkeypatch.setattr(words, "PREFIXES", ("/c/af/",))
    assert words.numberbatch_vectors(["a.s"], multilingual)[0, :2] == pytest.approx([0.0321, 0.1202])
