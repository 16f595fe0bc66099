"""A lesson's words for a reader who has no notebook to run."""

import re
from collections.abc import Sequence

INSTALLED = "With memsim installed:"
JUPYTER = re.compile(
    r"Run All|Run this notebook|Shift\+Enter|cells have run|folded cell|Clear Outputs|JupyterLab"
    r"|saved notebook|the projector|the cell says|This one cell|An upload over"
)
OPENING = r"(?:^|[,:] |\b(?:then|now|and) )\**"
MOVES = re.compile(rf"(?i){OPENING}(?:drag|move|slide|choose|pick|set|raise|lower) ([^,:.]+)")
EDITS = re.compile(
    rf"(?i){OPENING}(?:type|press|tick|untick|click|check (?:with|by)|install|let time pass)\b"
    rf"|{OPENING}try (?:it|these|other|[“\"])|\*\* tab\b|\bto play with|\bpath below|\bticked to"
    rf"|{OPENING}change (?:the |`)|\brun (?:\w+ ){{1,2}}cell|\brun it again|\bthe cell again"
    r"|^\*\*(?:tell|ask|guess)\b|\byou will (?:use|try|replay)\b|\bunder each of the\b"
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
        moved = (re.findall(r"\w+", what)[:4] for what in MOVES.findall(sentence.lower()))
        if not labelled and (EDITS.search(sentence) or any(map(words.isdisjoint, moved))):
            kept.append(label)
            labelled = True
        kept.append(sentence)
    return line.removesuffix(text) + " ".join(kept) if kept else ""
