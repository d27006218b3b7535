"""Texts as matrices, by way of the Go code that ships."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

REPOSITORY = Path(__file__).parents[2]


@dataclass(frozen=True)
class Features:
    """The windows of many texts. Every text has at least one."""

    lexicon: int  # checksum
    ids: Ints  # by column
    words: csr_array[np.float64]  # word by feature
    windows: csr_array[np.float64]  # window by word, scaled
    first_window: Ints  # by text
    ruled: Mask  # by text: a rule fired

    def logits(self, weights: Floats) -> Floats:
        """Returns the score of each text's worst window, before the bias."""
        return np.maximum.reduceat(self.windows @ (self.words @ weights), self.first_window)


def extract(texts: Iterable[str]) -> Features:
    """Runs featurize over texts; its source describes the stream read here."""
    output = subprocess.run(
        ["go", "run", "./train/screen/featurize"],
        input="\n".join(map(json.dumps, texts)).encode(),
        stdout=subprocess.PIPE,
        cwd=REPOSITORY,
        check=True,
    ).stdout
    stream = np.frombuffer(output, dtype="<u4")
    ruled, counts, hashes, windows = [], [], [], []
    at, base = 1, 0
    while at < len(stream):
        fired, n_words, n_features, n_windows = map(int, stream[at : at + 4])
        ends = at + 4 + np.cumsum([0, n_words, n_features, 3 * n_windows])
        ruled.append(fired == 1)
        counts.append(stream[ends[0] : ends[1]])
        hashes.append(stream[ends[1] : ends[2]])
        own = stream[ends[2] : ends[3]] if n_windows else np.zeros(3, dtype="<u4")
        windows.append(own.reshape(-1, 3) + np.array([base, base, 0], dtype="<u4"))
        at, base = int(ends[3]), base + n_words

    ids, columns = np.unique(np.concatenate(hashes), return_inverse=True)
    words = csr_array(
        (np.ones(len(columns)), columns, offsets(np.concatenate(counts))),
        shape=(base, len(ids)),
    )
    return Features(
        lexicon=int(stream[0]),
        ids=ids.astype(np.int64),
        words=words,
        windows=window_matrix(np.concatenate(windows), base),
        first_window=offsets(np.array([len(own) for own in windows]))[:-1],
        ruled=np.array(ruled),
    )


def window_matrix(spans: NDArray[np.uint32], n_words: int) -> csr_array[np.float64]:
    """Turns rows of (first word, end, scale) into a matrix that sums each window."""
    starts = spans[:, 0].astype(np.int64)
    sizes = spans[:, 1] - starts
    scales = spans[:, 2].copy().view("<f4").astype(np.float64)
    rows = offsets(sizes)
    columns = np.arange(rows[-1]) + np.repeat(starts - rows[:-1], sizes)
    return csr_array((np.repeat(scales, sizes), columns, rows), shape=(len(spans), n_words))


def offsets(sizes: NDArray[np.integer]) -> Ints:
    """Returns where each of a run of pieces starts, and where the last one ends."""
    return np.concatenate([np.zeros(1, dtype=np.int64), np.cumsum(sizes, dtype=np.int64)])
