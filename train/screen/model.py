"""Multiple-instance logistic regression: a text is as hostile as its worst window."""

import math
import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from .corpus import WRITTEN, Row
from .features import Features, Floats, Mask

# Chosen on dev.
SPELLING_PRIOR = 7.0  # standard deviation of a weight that depends on spelling
MEANING_PRIOR = 3.2  # and of one made of concepts
PRIOR_DECAY = 0.2  # priors narrow with frequency, so that no common word convicts alone
BLIND_SHARE = 0.6  # weight of the loss when spelling is hidden
WRITTEN_HONEST = 3.0  # weight of a model-written honest row
SHARPNESS = 0.6  # of the soft maximum over windows
THRESHOLD = -1.85  # logit from which a text is flagged
MIN_WORDS = 2  # occurrences that a feature needs
ITERATIONS = 120
UNIT = 1 / 64  # weights are stored as multiples of this

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Model:
    """Weights by column of the features; the bias includes the threshold."""

    weights: Floats
    bias: float

    def flags(self, features: Features) -> Mask:
        """Returns the screen's verdict on each text, rules included."""
        return features.ruled | (features.logits(self.weights) + self.bias >= 0)

    def encode(self, features: Features) -> bytes:
        """Returns the weight file that internal/understand/screen/model.go reads."""
        kept = np.flatnonzero(self.weights)
        entries = np.empty(len(kept), dtype=[("id", "<u4"), ("weight", "<i2")])
        entries["id"], entries["weight"] = features.ids[kept], self.weights[kept] / UNIT
        header = (b"ILSC", FORMAT_VERSION, features.lexicon, len(kept), self.bias, UNIT)
        return struct.pack("<4sIIIff", *header) + entries.tobytes()


def importance(rows: Sequence[Row]) -> Floats:
    """Weighs rows so that a large source doesn't drown the small ones."""
    typical = 500  # attacks in a source
    sizes = Counter(row.source for row in rows if row.attack)

    def weight(row: Row) -> float:
        if row.attack:
            return math.sqrt(typical / sizes[row.source])
        # No public ticket in the training split shares the attacks' vocabulary.
        return WRITTEN_HONEST if row.source == WRITTEN else 1.0

    return np.array([weight(row) for row in rows])


def fit(features: Features, rows: Sequence[Row], use: Mask) -> Model:
    """Fits the rows marked in use. The others have no effect on the result."""
    sizes = np.diff(features.first_window, append=features.windows.shape[0])
    windows = features.windows[np.flatnonzero(np.repeat(use, sizes))]
    seen = np.unique(windows.indices)
    words = features.words[seen]
    counts = np.bincount(words.indices)
    columns = np.flatnonzero(counts >= MIN_WORDS)
    windows, words, sizes = windows[:, seen], words[:, columns], sizes[use]
    first = np.cumsum(sizes) - sizes

    spelt = features.ids[columns] % 2 == 1
    spelling, meaning = words[:, np.flatnonzero(spelt)], words[:, np.flatnonzero(~spelt)]
    prior = np.where(spelt, SPELLING_PRIOR, MEANING_PRIOR) / counts[columns] ** PRIOR_DECAY
    sign = np.array([1.0 if row.attack else -1.0 for row in rows])[use]
    cost = importance(rows)[use]

    def loss_of(by_word: Floats, bias: float, cost: Floats) -> tuple[float, Floats, float]:
        """Returns the loss, and its gradients by word and by bias."""
        logits = SHARPNESS * (windows @ by_word)
        top = np.maximum.reduceat(logits, first)
        # A soft maximum lets every suspicious window of a text learn.
        share = np.exp(logits - np.repeat(top, sizes))
        total = np.add.reduceat(share, first)
        margin = sign * ((top + np.log(total)) / SHARPNESS + bias)
        slope = -cost * sign * expit(-margin)
        by_window = share * np.repeat(slope / total, sizes)
        return float(cost @ np.logaddexp(0, -margin)), windows.T @ by_window, float(slope.sum())

    def objective(x: Floats) -> tuple[float, Floats]:
        weights, bias = x[:-1] * prior, float(x[-1])
        by_meaning = meaning @ weights[~spelt]
        loss, slope, tilt = loss_of(by_meaning + spelling @ weights[spelt], bias, cost)
        # In a language with no training rows only the concepts fire, so they
        # must also do the job alone.
        blind_loss, blind_slope, blind_tilt = loss_of(by_meaning, bias, BLIND_SHARE * cost)
        gradient = np.empty(len(weights))
        gradient[spelt], gradient[~spelt] = spelling.T @ slope, meaning.T @ (slope + blind_slope)
        return (
            loss + blind_loss + float(x[:-1] @ x[:-1]) / 2,
            np.append(gradient * prior + x[:-1], tilt + blind_tilt),
        )

    start = np.append(np.zeros(len(columns)), -4.0)
    x = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
    weights = np.zeros(len(features.ids))
    weights[columns] = np.round(x[:-1] * prior / UNIT) * UNIT
    return Model(weights, float(x[-1]) - THRESHOLD)
