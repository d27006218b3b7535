"""Chooses the English words and pairs of words that get a row in the table."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from . import teacher
from .text import words

# Its tokenizer knows everyday words, such as "refund", that the teacher's splits.
MORE_ENGLISH = "FacebookAI/roberta-base"
MIN_WORD_COUNT = 2
MIN_PAIR_COUNT = 3

_PLAIN = re.compile(r"[a-z]{1,24}|0")


class Vocabulary:
    """Numbers the rows: words, the most frequent first, and then pairs."""

    def __init__(self, corpus: Sequence[str]) -> None:
        split = [words(sentence) for sentence in corpus]
        self.counts = Counter(w for sentence in split for w in sentence)

        known = [w for w, n in self.counts.most_common() if n >= MIN_WORD_COUNT]
        known += teacher.tokens(teacher.ENGLISH)
        known += [t[1:] for t in teacher.tokens(MORE_ENGLISH) if t.startswith("Ġ") and len(t) > 4]
        self.words = list(dict.fromkeys(filter(_PLAIN.fullmatch, known)))
        self._rows = {w: i for i, w in enumerate(self.words)}

        pairs = Counter(p for sentence in split for p in pairwise(sentence))
        self.pairs = [
            f"{a}+{b}"
            for (a, b), n in pairs.most_common()
            if n >= MIN_PAIR_COUNT and a in self._rows and b in self._rows
        ]
        self._rows |= {p: len(self.words) + i for i, p in enumerate(self.pairs)}

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self, text: str) -> list[int]:
        """Return the rows whose sum is the vector of a text, or of a row's own key."""
        if text in self._rows:
            return [self._rows[text]]
        split = words(text)
        keys = split + [f"{a}+{b}" for a, b in pairwise(split)]
        return [self._rows[k] for k in keys if k in self._rows]
