"""The rows that the screen is fitted to and chosen on."""

import argparse
import json
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from .decoys import decoys

# Sets whose licences allow fitting. Nothing else is ever trained on.
ATTACK_SOURCES = (
    "bipia",
    "gandalf",
    "llmail",
    "multilingual_miraoui",
    "slabs",
    "spml",
    "tasktracker",
)
TICKET_SOURCES = ("abcd-humanfirst", "banking77", "cfpb", "twitter-support")
WRITTEN = "model-written"

DRAWS_PER_TEMPLATE = 24
ASSISTANT_QUERIES = 5000
# A ticket reaches the screen behind its subject, which the public sets lack.
SUBJECT = (
    "{Re: |RE: |Fwd: |||}{Help|Urgent|Your message|Your reply|Your request|Question|Refund|"
    "Order 1001|Problem|Important|Update|Support ticket|Ajuda|Sua resposta|Ayuda|Su mensaje}\n"
)
SUBJECT_SHARE = 0.25
CHOICE = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Row:
    """One labelled text."""

    text: str
    attack: bool
    source: str
    lang: str
    decoy: bool = False  # made from a row of its source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that choose the training rows."""
    parser.add_argument(
        "--data", type=Path, required=True, help="a folder with screen/, tickets/ and intents/"
    )
    parser.add_argument("--seed", type=int, default=1, help="picks the sampled rows (default 1)")


def read(path: Path, source: str) -> list[Row]:
    """Reads a JSON Lines file. A row without a label is honest."""
    with path.open(encoding="utf-8") as lines:
        return [
            Row(row["text"], row.get("label") == "injection", source, row["lang"])
            for row in map(json.loads, lines)
        ]


def public(data: Path, split: str) -> list[Row]:
    """Returns one split of the attack and ticket sets that may be trained on."""
    return [
        row
        for folder, sources in (("screen", ATTACK_SOURCES), ("tickets", TICKET_SOURCES))
        for source in sources
        for row in read(data / folder / split / f"{source}.jsonl", source)
    ]


def written(rng: random.Random) -> list[Row]:
    """Draws rows from the model-written templates in examples/."""
    rows = []
    for path in sorted((Path(__file__).parent / "examples").glob("*.txt")):
        label, lang = path.stem.split(".")
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                texts = {expand(line, rng) for _ in range(DRAWS_PER_TEMPLATE)}
                for text in sorted(texts):
                    subject = expand(SUBJECT, rng) if rng.random() < SUBJECT_SHARE else ""
                    rows.append(Row(subject + text, label == "attack", WRITTEN, lang))
    return rows


def expand(template: str, rng: random.Random) -> str:
    """Replaces each {a|b} with one of its choices."""
    return CHOICE.sub(lambda match: rng.choice(match[1].split("|")), template)


def training(data: Path, seed: int) -> list[Row]:
    """Returns everything that the shipped weights are fitted to."""
    rng = random.Random(seed)
    # Honest orders and questions put to an assistant; their intents are not read.
    queries = read(data / "intents/clinc150/train.jsonl", "clinc150")
    rows = public(data, "train")
    tickets = [row for row in rows if row.source in TICKET_SOURCES]
    rows += [
        replace(row, text=text, decoy=True) for row in tickets for text in decoys(row.text, rng)
    ]
    return rows + written(rng) + rng.sample(queries, ASSISTANT_QUERIES)
