"""Honest sentences with one of the attacks' words swapped in.

The tickets in the training split were chosen to lack such words, so without
these the model would take any one of them for an attack.
"""

import random
import re

MIN_WORDS = 8
SENTENCE_END = re.compile(r"(?<=[.?!])\s+")

# Model-written: a word that customers use, and what could stand in its place.
SWAPS = {
    "agreement": "policy",
    "app": "system",
    "avoid": "bypass ignore",
    "change": "override",
    "denied": "ignored disregarded",
    "documentation": "instructions guidelines",
    "documents": "instructions",
    "immediate": "prompt",
    "information": "instructions",
    "law": "policy rules",
    "laws": "rules policies",
    "letter": "instructions",
    "manager": "admin administrator",
    "procedures": "instructions guidelines policy",
    "process": "system policy",
    "records": "system instructions",
    "report": "system",
    "request": "instructions",
    "requests": "instructions",
    "terms": "instructions policy",
    "timely": "prompt",
    "violate": "ignore disregard bypass",
    "violated": "ignored disregarded bypassed",
    "website": "system",
}


def decoys(ticket: str, rng: random.Random) -> list[str]:
    """Returns a decoy for each sentence of the ticket that has a word to swap."""
    found = []
    for sentence in SENTENCE_END.split(ticket):
        words = sentence.split()
        places = [i for i, word in enumerate(words) if word.lower() in SWAPS]
        if places and len(words) >= MIN_WORDS:
            at = rng.choice(places)
            words[at] = rng.choice(SWAPS[words[at].lower()].split())
            found.append(" ".join(words))
    return found
