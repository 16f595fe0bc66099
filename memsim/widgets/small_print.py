"""A bill's caveats, as a lesson or an app shows them."""

import re
from collections.abc import Iterable

from memsim.widgets.markup import Html, fold, joined, quiet

VOCABULARY = r"(?:gpt2|\w+k_base)"


def small_print(title: str, sentences: Iterable[str]) -> Html:
    """A fold in which each of these is said once."""
    said = (without_code_names(sentence) for sentence in dict.fromkeys(sentences))
    return fold(title, joined(map(quiet, said)))


def without_code_names(words: str) -> str:
    """The names of tokenizers and of the price list's package mean something only in Python."""
    words = re.sub(r"from litellm [\d.]*\d", "from a public price list", words)
    return re.sub(f"{VOCABULARY} ", "", re.sub(f"uses {VOCABULARY}", "uses another", words))
