"""The extended Gaussian kernel over chi-squared distances: the paper's equations 1 and 2."""

import numpy as np


def chi_squared(counts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Between rows of word counts, each scaled to sum to 1: descriptors by `counts` by `others`."""
    distances = np.empty((*counts.shape[:2], others.shape[1]), np.float32)
    for result, ours, theirs in zip(distances, counts, others, strict=True):
        by_word = np.ascontiguousarray(_histograms(theirs).T)
        totals = by_word.sum(axis=0)
        for row, histogram in zip(result, _histograms(ours), strict=True):
            # (a - b)² / (a + b) is a + b - 4ab / (a + b), so only the words that a photo has are visited.
            words = np.flatnonzero(histogram)
            a, b = histogram[words], by_word[words]
            b /= b + a[:, None]
            row[:] = (a.sum() + totals) / 2 - 2 * (a @ b)
    return np.maximum(distances, 0, out=distances)


def mean_distances(distances: np.ndarray) -> np.ndarray:
    """For each descriptor, the mean over pairs of different training photos, or 1 if all are alike."""
    photos = distances.shape[1]
    means = distances.sum(axis=(1, 2), dtype=float) / max(photos * (photos - 1), 1)
    return np.where(means > 1e-6, means, 1).astype(np.float32)


def gaussian_kernels(distances: np.ndarray, means: np.ndarray) -> np.ndarray:
    kernels = distances / -means[:, None, None]
    return np.exp(kernels, out=kernels)


def _histograms(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.float32) / np.maximum(counts.sum(axis=1, keepdims=True, dtype=np.float32), 1)
