"""Splits text into words, as Words in internal/understand/embedding does."""

import re
import unicodedata

_APOSTROPHES = "'`\u2018\u2019\u02bc\u00b4"
_SILENT = {"Mn", "Mc", "Me", "Cf"}
_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,:/-]\d+)*")


def words(text: str) -> list[str]:
    """Split text into lower-case words without accents; any number is "0"."""
    text = "".join(c for c in text if c not in _APOSTROPHES)
    text = unicodedata.normalize("NFKD", text)
    text = "".join(c for c in text if unicodedata.category(c) not in _SILENT)
    return ["0" if w[0].isdecimal() else w for w in _WORD.findall(text.lower())]
