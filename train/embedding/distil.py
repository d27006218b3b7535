"""Fits rows whose sum over a sentence points where the teacher's vector does.

A row starts as the teacher's vector of its word alone. Least squares then finds
a correction common to all rows, and one for each row that the corpus uses. So a
word that the corpus lacks keeps a sensible vector.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from . import teacher
from .teacher import Matrix, unit
from .vocabulary import Vocabulary

DIM = 256
# A word with this share of the corpus starts at half weight (Arora et al., 2017).
HALF_WEIGHT_SHARE = 3e-3
# Penalties on the squared corrections.
COMMON_PENALTY = 300.0
WORD_PENALTY = 2.0
PAIR_PENALTY = 6.0
STEPS = 40


def fit(vocabulary: Vocabulary, corpus: Sequence[str], cache: Path) -> Matrix:
    """Return a vector for each row of the vocabulary."""
    of_words = teacher.encode_cached(teacher.ENGLISH, vocabulary.words, cache)
    of_sentences = teacher.encode_cached(teacher.ENGLISH, corpus, cache)
    # What all lone words share says nothing; half of what sentences share is their topic.
    of_words -= of_words.mean(axis=0)
    of_sentences -= of_sentences.mean(axis=0) / 2
    axes = _principal_axes(np.vstack([of_words[::2], of_sentences]))

    shares = np.array([vocabulary.counts[w] for w in vocabulary.words]) / vocabulary.counts.total()
    weights = HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + shares)
    table = np.zeros((len(vocabulary), DIM), dtype=np.float32)
    table[: len(weights)] = unit(of_words @ axes) * weights[:, None]

    # Scaled so that a long sentence counts no more than a short one.
    uses = _uses(vocabulary, corpus)
    lengths = np.linalg.norm(uses @ table, axis=1)
    uses = sparse.diags_array(2 / np.maximum(lengths, 0.7)) @ uses
    sums = uses @ table
    targets = 1.2 * unit(of_sentences @ axes) * np.linalg.norm(sums, axis=1, keepdims=True)

    gram = sums.T @ sums + COMMON_PENALTY * np.eye(DIM, dtype=np.float32)
    table += table @ np.linalg.solve(gram, sums.T @ (targets - sums))

    penalties = np.full((len(vocabulary), 1), PAIR_PENALTY, dtype=np.float32)
    penalties[: len(weights)] = WORD_PENALTY
    table += _ridge(uses, targets - uses @ table, penalties)
    return table


def _principal_axes(vectors: Matrix) -> Matrix:
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    return np.asarray(axes[:, ::-1][:, :DIM], dtype=np.float32)


def _uses(vocabulary: Vocabulary, corpus: Sequence[str]) -> sparse.csr_array:
    """Count how often each sentence uses each row."""
    cells = np.array([(i, row) for i, text in enumerate(corpus) for row in vocabulary.rows(text)])
    ones = np.ones(len(cells), dtype=np.float32)
    return sparse.csr_array((ones, tuple(cells.T)), shape=(len(corpus), len(vocabulary)))


def _ridge(a: sparse.csr_array, b: Matrix, penalties: Matrix) -> Matrix:
    """Minimise |ax - b|² + penalties·x² by preconditioned conjugate gradients."""
    transposed = a.T.tocsr()
    diagonal = transposed.power(2).sum(axis=1)[:, None] + penalties
    x = np.zeros((len(penalties), DIM), dtype=np.float32)
    residual = transposed @ b
    direction = residual / diagonal
    energy = np.vdot(residual, direction)
    for _ in range(STEPS):
        pushed = transposed @ (a @ direction) + penalties * direction
        step = energy / np.vdot(direction, pushed)
        x += step * direction
        residual -= step * pushed
        scaled = residual / diagonal
        energy, previous = np.vdot(residual, scaled), energy
        direction = scaled + energy / previous * direction
    return x
