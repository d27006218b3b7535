"""Rebuilds the table: python -m train.embedding --data DIR."""

import argparse
import tempfile
from pathlib import Path

from . import corpus, distil, table, translate
from .vocabulary import Vocabulary


def main() -> None:
    """Distil the table and write it."""
    shipped = Path(__file__).parents[2] / "internal/understand/embedding/table.bin"
    parser = argparse.ArgumentParser(prog="python -m train.embedding", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds intents/ and tickets/")
    parser.add_argument("--seed", type=int, default=0, help="draws the shop sentences")
    parser.add_argument("--out", type=Path, default=shipped, help="default: the shipped table")
    parser.add_argument("--cache", type=Path, help="keeps the teachers' vectors between runs")
    parser.add_argument(
        "--without", nargs="+", default=[], choices=corpus.SOURCES, help="sources to leave out"
    )
    args = parser.parse_args()

    sentences = corpus.sentences(args.data, args.seed, args.without)
    vocabulary = Vocabulary(sentences)
    with tempfile.TemporaryDirectory() as scratch:
        cache = args.cache or Path(scratch)
        vectors = distil.fit(vocabulary, sentences, cache)
        translations = translate.translations(vocabulary, cache)
    size = args.out.write_bytes(table.encode(vocabulary, vectors, translations))
    print(
        f"{args.out}: {size / 1e6:.1f} MB from {len(sentences)} sentences; "
        f"{len(vocabulary.words)} words, {len(vocabulary.pairs)} pairs, "
        f"{len(translations)} translations"
    )


if __name__ == "__main__":
    main()
