"""Draws sentences from the patterns in shop.txt."""

import random
import re
from pathlib import Path

PER_PATTERN = 70

_SLOT = re.compile(r"\{(\w+)\}")


def sentences(seed: int) -> list[str]:
    """Return PER_PATTERN sentences for each pattern, some of them equal."""
    choices: dict[str, list[str]] = {}
    patterns: list[str] = []
    for line in Path(__file__).with_name("shop.txt").read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        name, defines, options = line.partition(" = ")
        if defines:
            choices[name] = [option.strip() for option in options.split("|")]
        else:
            patterns.append(line)

    draw = random.Random(seed)

    def fill(pattern: str) -> str:
        return _SLOT.sub(lambda slot: fill(draw.choice(choices[slot[1]])), pattern)

    return [
        " ".join(fill(pattern).split()).replace(" ,", ",")
        for pattern in patterns
        for _ in range(PER_PATTERN)
    ]
