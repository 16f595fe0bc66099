"""A lesson's words for a reader who has no notebook to run."""

import re
from collections.abc import Sequence

INSTALLED = "With memsim installed:"
JUPYTER = re.compile(r"Run All|Shift\+Enter|cells have run|folded cell|Clear Outputs|JupyterLab")
OPENING = r"(?:^|[,:] |\b(?:then|now|and) )\**"
MOVES = re.compile(rf"{OPENING}(?:drag|move|slide|choose|pick|set|raise|lower)\b(?! \w+s\b)", re.I)
EDITS = re.compile(
    rf"{OPENING}(?:type|press|tick|untick|click|check with|try (?:it|these|other)|change (?:the |`))"
    r"|\brun (?:\w+ ){1,2}cell|\brun it again|\bthe cell again",
    re.I,
)
SENTENCE_END = re.compile(r"(?<=[.?!]) +(?=[A-Z*(])|(?<=[.?!][*]{2}) +|(?<=[.?!]\") +(?=[A-Z])")


def for_readers(source: str, working: Sequence[str], markup: bool = True) -> str:
    """Drop what is about Jupyter, and say which steps need memsim installed.

    `working` names the controls that work on the page. A step that moves one of them stands.
    """
    words = {"slider", *re.findall(r"[a-z]{4,}", " ".join(working).lower())}
    label = f'<em class="installed">{INSTALLED}</em>' if markup else f"**{INSTALLED}**"
    pieces = re.split(r"(```.*?```)", source, flags=re.DOTALL)
    pieces[::2] = [
        "\n".join(_line(line, words, label) for line in piece.split("\n")) for piece in pieces[::2]
    ]
    return "".join(pieces)


def fold_exercises(page: str) -> str:
    """Fold away the exercises in which one changes code, as far as the next section."""
    return re.sub(
        r"<p><strong>\d+\. (?:Adjust|Implement).*?(?=<h2|\Z)",
        lambda found: (
            '<details class="more"><summary>More exercises, which need memsim installed</summary>'
            + found[0].replace(f'<em class="installed">{INSTALLED}</em>', "")
            + "</details>"
        ),
        page,
        flags=re.DOTALL,
    )


def _line(line: str, words: set[str], label: str) -> str:
    if line.startswith(("#", "|")):
        return line
    if line.startswith("Next: ["):  # the page has its own links
        return ""
    line = re.sub(r" \([^()]*Shift\+Enter[^()]*\)", "", line)
    text = re.sub(r"^\s*(?:>|-|\d+\.) +", "", line)
    kept, labelled = [], False
    for sentence in SENTENCE_END.split(text):
        if JUPYTER.search(sentence):
            continue
        works = not words.isdisjoint(re.findall(r"[a-z]+", sentence.lower()))
        if not labelled and (EDITS.search(sentence) or (MOVES.search(sentence) and not works)):
            kept.append(label)
            labelled = True
        kept.append(sentence)
    return line.removesuffix(text) + " ".join(kept) if kept else ""
