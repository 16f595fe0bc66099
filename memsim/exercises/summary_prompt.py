"""Reading a learner's instructions for a summary. These rules see words, and not their meaning."""

import re

from memsim.exercises import expect
from memsim.models.stand_in import ASKS_FOR_SUMMARY

NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
WORTH_KEEPING = re.compile(
    r"\b(?:names|numbers|facts?|details?|decisions?|preferences?|dates|goals?|plans?|points"
    r"|information|important|essential|matters)\b"
)
# A verb such as "keep", and the rest of its clause.
KEEP = re.compile(
    r"\b(?:keep|preserv|retain|includ|mention|focus|cover|captur|remember|record|prioriti|list"
    r"|say|stat|not(?:e|ing)\b|los[ei]|drop|omit|forget|leave out)\w*([^.,;\n]*)"
)
# What may follow that verb without naming anything to keep, as in "Keep it under 60 words".
ONLY_FORM = """a about above all an and answer approximately around as at be below brief clear
concise conversation count english everything fewer in is it its length less limit long longer max
maximum more most no nothing number of on only or over plain please possible reply response roughly
s short shorter simple summary than that the things this to tokens under up very with within word
words your"""


def expect_good_instructions(instructions: str, limit: int) -> None:
    """They must ask for a summary, say how many words it may have, and say what to keep."""
    said = instructions.lower()
    asks = ASKS_FOR_SUMMARY.search(said)
    expect(asks, 'Nothing in your request asks for a summary. Use the word "summarise".')
    numbers = [float(number.replace(",", "")) for number in NUMBER.findall(said)]
    expect(numbers, "Tell the model how long the summary may be, using `limit`.")
    expect(
        re.search(r"\bwords?\b", said),
        'Say that the length is in "words". A model cannot count tokens.',
    )
    expect(
        any(0.5 * limit <= number <= 0.8 * limit for number in numbers),
        f"With a limit of {limit} tokens, your prompt gives the number {max(numbers):g}. Ask for "
        f"about {limit * 2 // 3} words, and work that out using `limit`.",
    )
    named = {word for clause in KEEP.findall(said) for word in re.findall("[a-z]+", clause)}
    expect(
        WORTH_KEEPING.search(said) or named - set(ONLY_FORM.split()),
        'Say what the summary should keep, in a sentence such as "Keep the names and numbers."',
    )
