"""Finds the English that each Portuguese or Spanish word stands for."""

import re
from pathlib import Path

import numpy as np

from . import teacher
from .text import words
from .vocabulary import Vocabulary

# Below this cosine, the nearest English word is seldom a translation.
MIN_SIMILARITY = 0.7
# Of English words that are about as near, the one that the corpus uses wins.
FREQUENCY_BONUS = 0.012
# A spelling that the English corpus uses this often stays English.
MIN_ENGLISH_COUNT = 8

_IBERIAN = re.compile(r"[a-jl-vx-záàâãçéêíñóôõú]{4,24}")


def translations(vocabulary: Vocabulary, cache: Path) -> dict[str, str]:
    """Map foreign words to English words or short phrases."""
    found = _nearest(vocabulary, cache) | _glossary()
    return {w: en for w, en in found.items() if vocabulary.counts[w] < MIN_ENGLISH_COUNT}


def _glossary() -> dict[str, str]:
    found: dict[str, str] = {}
    for line in Path(__file__).with_name("glossary.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            english, _, foreign = line.partition(":")
            for word in words(foreign):
                found.setdefault(word, english)
    return found


def _nearest(vocabulary: Vocabulary, cache: Path) -> dict[str, str]:
    """Match the multilingual teacher's own words to their nearest English ones."""
    english = set(vocabulary.words)
    spellings: dict[str, str] = {}
    for token in teacher.tokens(teacher.MULTILINGUAL):
        spelling = token[1:].lower()
        if token[0] == "▁" and _IBERIAN.fullmatch(spelling) and words(spelling)[0] not in english:
            spellings.setdefault(words(spelling)[0], spelling)

    targets = teacher.encode_cached(teacher.MULTILINGUAL, vocabulary.words, cache)
    sources = teacher.encode_cached(teacher.MULTILINGUAL, list(spellings.values()), cache)
    centre = targets.mean(axis=0)
    targets, sources = teacher.unit(targets - centre), teacher.unit(sources - centre)
    bonus = FREQUENCY_BONUS * np.log1p([vocabulary.counts[w] for w in vocabulary.words])

    found: dict[str, str] = {}
    foreign = list(spellings)
    for start in range(0, len(foreign), 512):
        batch = slice(start, start + 512)
        for word, similarity in zip(foreign[batch], sources[batch] @ targets.T, strict=True):
            best = int(np.argmax(similarity + bonus))
            if similarity[best] >= MIN_SIMILARITY:
                found[word] = vocabulary.words[best]
    return found
