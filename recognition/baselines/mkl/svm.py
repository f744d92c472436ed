"""One-against-the-rest SVMs that share a learned p-norm combination of kernels."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

# Nearer to 1, a useless kernel gets less weight, and the weights take more rounds to settle.
P = 4 / 3
MAX_ROUNDS, TOLERANCE = 40, 0.001


@dataclass(frozen=True)
class Svm:
    kernel_weights: np.ndarray
    # Training photos by classes: each photo's multiplier, signed by its side.
    coefficients: np.ndarray
    intercepts: np.ndarray

    def margins(self, kernels: np.ndarray) -> np.ndarray:
        """Photos by classes, from kernels by photos by training photos."""
        return np.tensordot(self.kernel_weights, kernels, 1) @ self.coefficients + self.intercepts


def fit_svm(kernels: np.ndarray, shows: np.ndarray, cost: float, start: np.ndarray | None = None) -> Svm:
    """Alternates SMO with the weights' update. `shows` is photos by classes, and `start` is a first guess."""
    weights = np.full(len(kernels), len(kernels) ** (-1 / P), np.float32) if start is None else start
    for _ in range(MAX_ROUNDS):
        svm = _solve(kernels, weights, shows, cost)
        weights = updated_weights(svm, kernels)
        if np.abs(weights - svm.kernel_weights).max() < TOLERANCE:
            break
    return svm


def updated_weights(svm: Svm, kernels: np.ndarray) -> np.ndarray:
    """The closed form of Kloft et al. (2011): a kernel's weight follows the norm of its part of the SVM."""
    parts = np.array([np.vdot(svm.coefficients, kernel @ svm.coefficients) for kernel in kernels])
    weights = (svm.kernel_weights**2 * np.maximum(parts, 0)) ** (1 / (P + 1))
    return weights / np.linalg.norm(weights, P) if weights.any() else svm.kernel_weights


def _solve(kernels: np.ndarray, weights: np.ndarray, shows: np.ndarray, cost: float) -> Svm:
    kernel = np.tensordot(weights, kernels, 1).astype(float)
    coefficients, intercepts = np.zeros(shows.shape, np.float32), np.ones(shows.shape[1], np.float32)
    # A class that every photo shows has no other side, and keeps a margin of 1.
    for column in np.flatnonzero(~shows.all(axis=0)):
        # Checking the kernel again for each class would take as long as solving.
        with config_context(assume_finite=True):
            solved = SVC(C=cost, kernel="precomputed").fit(kernel, shows[:, column])
        coefficients[solved.support_, column] = solved.dual_coef_[0]
        intercepts[column] = solved.intercept_[0]
    return Svm(weights, coefficients, intercepts)
