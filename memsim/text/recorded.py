"""What a large language model wrote about the example chats, as scripts/record_large.py stored it.

Each step was written in a fresh context, and the first answer was kept unedited. The same family of
model wrote the chats. A step holds the `messages` that it was given, its `reply` and the `date`.
"""

import json
from functools import cache
from typing import Any

from memsim.support.paths import bundled

PROMPTS = ("story", "needs")  # tell the story so far, or keep what the assistant will need
SIZES = (60, 150)  # words
STEPS = 10  # generations of a summary, and chunks for the extractor
UNFOLDED = 2  # the latest turns, which a summary leaves word for word

Steps = dict[str, dict[str, Any]]


@cache
def steps(example: str) -> Steps:
    """An example's recorded steps, by keys such as "summary/needs/150/3"."""
    path = bundled("data") / "recordings" / f"large_{example}.json"
    return dict(json.loads(path.read_bytes())["steps"]) if path.exists() else {}


def replies(recording: Steps, series: str) -> list[str]:
    """The replies to a numbered series of steps, such as "summary/needs/150", in order."""
    found = {key: step for key, step in recording.items() if key.rpartition("/")[0] == series}
    return [found[f"{series}/{number}"]["reply"] for number in range(1, len(found) + 1)]


def chunk_ends(turns: int) -> list[int]:
    """The last turn of each chunk, when so many turns are read in equal chunks."""
    return [turns * number // STEPS for number in range(1, STEPS + 1)]


def json_in(reply: str) -> Any:
    """The JSON object in a reply, whatever is written around it."""
    return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
