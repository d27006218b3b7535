"""The unlabelled English sentences on which the table imitates its teacher."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from . import grammar
from .text import words

# Only training splits, and only sets whose licence lets us ship what is fitted
# to them. No label is read.
SOURCES = {
    "abcd": "intents/abcd-humanfirst/train.jsonl",
    "banking77": "intents/banking77/train.jsonl",
    "clinc150": "intents/clinc150/train.jsonl",
    "cfpb": "tickets/train/cfpb.jsonl",
    "twitter": "tickets/train/twitter-support.jsonl",
}

_MASKS_AND_LINKS = re.compile(r"X{2,}[X/\d]*|https?://\S+|@\w+|[{}]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def sentences(data: Path, seed: int, without: Collection[str] = ()) -> list[str]:
    """Return the distinct sentences of the grammar and of every source not in without."""
    found = dict.fromkeys(grammar.sentences(seed))
    for name, file in SOURCES.items():
        if name in without:
            continue
        for line in (data / file).read_text(encoding="utf-8").splitlines():
            text = _MASKS_AND_LINKS.sub(" ", json.loads(line)["text"])
            for part in _SENTENCE_END.split(text) if file.startswith("tickets/") else [text]:
                if 2 <= len(words(part)) <= 32:
                    found[" ".join(part.split())] = None
    return list(found)
