"""The transformer encoders that the table imitates."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
import torch
from transformers import AutoModel, AutoTokenizer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Matrix = npt.NDArray[np.float32]


def unit(vectors: Matrix) -> Matrix:
    """Scale each row to length one."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def tokens(name: str) -> list[str]:
    """Return the named model's tokens, roughly the most frequent first."""
    ranks: dict[str, int] = AutoTokenizer.from_pretrained(name).get_vocab()
    return sorted(ranks, key=ranks.__getitem__)


class Teacher:
    """A mean-pooled sentence encoder."""

    def __init__(self, name: str, *, bfloat16: bool = False) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModel.from_pretrained(name).eval()
        if bfloat16:
            self._model = self._model.bfloat16()

    def encode(self, texts: Sequence[str], max_tokens: int = 64) -> Matrix:
        """Return one unit vector for each text."""
        ids = self._tokenizer(list(texts), truncation=True, max_length=max_tokens)["input_ids"]
        by_length: dict[int, list[int]] = {}
        for i, row in enumerate(ids):
            by_length.setdefault(len(row), []).append(i)

        # Texts of one length need no padding, which is most of the cost on a CPU.
        vectors = np.zeros((len(texts), self._model.config.hidden_size), dtype=np.float32)
        with torch.inference_mode():
            for length, members in by_length.items():
                size = max(1, 512 // length)
                for start in range(0, len(members), size):
                    batch = members[start : start + size]
                    states = self._model(torch.tensor([ids[i] for i in batch])).last_hidden_state
                    vectors[batch] = states.float().mean(dim=1).numpy()
        return unit(vectors)


def encode_cached(name: str, texts: Sequence[str], cache: Path) -> Matrix:
    """Encode texts with the named model, reusing what earlier runs encoded."""
    path = cache / f"{name.rpartition('/')[2]}.npz"
    keys = [hashlib.sha256(t.encode()).hexdigest()[:20] for t in texts]
    known: dict[str, Matrix] = {}
    if path.exists():
        with np.load(path) as saved:
            known = dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
    if missing := {k: t for k, t in zip(keys, texts, strict=True) if k not in known}:
        known.update(zip(missing, Teacher(name).encode(list(missing.values())), strict=True))
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(path, keys=np.array(list(known)), vectors=np.stack(list(known.values())))
    return np.stack([known[k] for k in keys])
