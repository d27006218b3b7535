"""Fits the shipped weights: python -m train.screen --data DIR."""

import argparse
from pathlib import Path

import numpy as np

from . import corpus, features, model

WEIGHTS = features.REPOSITORY / "internal/understand/screen/weights.bin"


def main() -> None:
    """Fits every training row and writes the weight file."""
    parser = argparse.ArgumentParser(prog="python -m train.screen", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="the file to write")
    args = parser.parse_args()

    rows = corpus.training(args.data, args.seed)
    table = features.extract(row.text for row in rows)
    fitted = model.fit(table, rows, np.ones(len(rows), dtype=np.bool_))
    size = args.out.write_bytes(fitted.encode(table))
    print(f"Fitted {len(rows):,} rows and wrote {size:,} bytes to {args.out}")


if __name__ == "__main__":
    main()
