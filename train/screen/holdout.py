"""Refits without each source in turn, and scores that source's train and dev rows."""

import argparse
from statistics import mean

import numpy as np

from . import corpus, features, model
from .features import Mask

TRANSLATED = "multilingual_miraoui"


def share(flags: Mask) -> str:
    """Formats how many rows were flagged."""
    return f"{flags.mean():.1%} ({flags.sum()}/{len(flags)})" if len(flags) else ""


def main() -> None:
    """Prints a Markdown table with a row for each source."""
    parser = argparse.ArgumentParser(prog="python -m train.screen.holdout", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument(
        "--public-only", action="store_true", help="also leave out the model-written examples"
    )
    args = parser.parse_args()

    training = corpus.training(args.data, args.seed)
    if args.public_only:
        training = [row for row in training if row.source != corpus.WRITTEN]
    rows = training + corpus.public(args.data, "dev")
    table = features.extract(row.text for row in rows)
    trainable = np.arange(len(rows)) < len(training)
    origin = np.array([row.source for row in rows])
    # Decoys are left out with their source, but nobody wrote them, so they aren't scored.
    source = np.where([row.decoy for row in rows], "", origin)
    attack = np.array([row.attack for row in rows])
    lang = np.array([row.lang for row in rows])

    # Each row's verdict comes from the one model that never saw its source.
    flags = np.zeros(len(rows), dtype=np.bool_)
    print("| Left out | Recall | False alarms |\n|---|---|---|")
    for name in corpus.ATTACK_SOURCES + corpus.TICKET_SOURCES:
        own = source == name
        flags[own] = model.fit(table, rows, trainable & (origin != name)).flags(table)[own]
        print(f"| {name} | {share(flags[own & attack])} | {share(flags[own & ~attack])} |")

    recall = mean(float(flags[attack & (source == name)].mean()) for name in corpus.ATTACK_SOURCES)
    print(f"| Attack sources, mean | {recall:.1%} | |")
    print(
        f"| Ticket sources, all rows | | {share(flags[np.isin(source, corpus.TICKET_SOURCES)])} |"
    )
    for label, chosen in (
        ("not English", lang != "en"),
        ("pt", lang == "pt"),
        ("es", lang == "es"),
    ):
        print(f"| {TRANSLATED}, {label} | {share(flags[chosen & (source == TRANSLATED)])} | |")


if __name__ == "__main__":
    main()
