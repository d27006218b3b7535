"""Writes the table in the format that internal/understand/embedding/format.go describes."""

import struct
from collections.abc import Mapping

import numpy as np

from .teacher import Matrix
from .vocabulary import Vocabulary

MAGIC = b"ILEMBED"
VERSION = 1


def encode(vocabulary: Vocabulary, vectors: Matrix, translations: Mapping[str, str]) -> bytes:
    """Return the file. A translation shares the row of its English word."""
    # A word that the glossary claims loses its English row.
    keys = {w: [] if w in translations else [w] for w in vocabulary.words}
    keys |= {p: [p] for p in vocabulary.pairs if translations.keys().isdisjoint(p.split("+"))}
    for word, english in translations.items():
        keys.setdefault(english, []).append(word)
    keys = {english: spellings for english, spellings in keys.items() if spellings}

    rows = np.stack([vectors[vocabulary.rows(k)].sum(axis=0) for k in keys])
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / 127
    lines = "".join(" ".join(spellings) + "\n" for spellings in keys.values()).encode()
    return b"".join(
        [
            MAGIC,
            struct.pack("<BII", VERSION, *rows.shape),
            scales.astype("<f4").tobytes(),
            np.rint(rows / scales[:, None]).astype(np.int8).tobytes(),
            lines,
        ]
    )
