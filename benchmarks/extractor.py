"""What the rule-based extractor stores: python benchmarks/extractor.py [statements.txt] [--show]

The file has a plain statement about oneself on each line, such as those of Persona-Chat. The rules
were developed on its odd lines, and on the first batch of remarks.txt.
"""

import sys
from pathlib import Path

from memsim.text.extractors import read_message


def why_not_stored(sentence: str) -> str:
    reasons = [one.reason for one in read_message(sentence)] or ["it is empty"]
    return reasons[0] if all(reasons) else ""


def report(title: str, sentences: list[str], wanted: bool) -> None:
    reasons = {sentence: why_not_stored(sentence) for sentence in sentences}
    stored = sum(not reasons[sentence] for sentence in sentences)
    print(f"{title}: {stored} of {len(sentences)} stored ({stored / len(sentences):.0%})")
    for sentence, reason in reasons.items():
        if "--show" in sys.argv and "developed on" in title and bool(reason) == wanted:
            print(f"    {sentence}  {reason}")


def main() -> None:
    halves = ["developed on", "held out"]
    for path in [name for name in sys.argv[1:] if name != "--show"]:
        lines = Path(path).read_text(encoding="utf-8").splitlines()
        for first, half in enumerate(halves):
            report(f"Statements, {half}", lines[first::2], wanted=True)
    batches = Path(__file__).with_name("remarks.txt").read_text(encoding="utf-8").split("\n\n")
    for half, batch in zip(halves, batches[1:], strict=False):
        report(f"Task remarks, {half}", batch.splitlines(), wanted=False)


if __name__ == "__main__":
    main()
