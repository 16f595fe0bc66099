"""The suggested messages. Five clicks show each of the four memories failing in its own way."""

from collections.abc import Sequence

from memsim.live.shared_chat import Said

SKIP = "Skip 20 turns"
SKIPPED_TURNS = 20
STEPS = {  # each click, and the hint that comes before it
    "Hi, I'm Tom and my cat is called Mabel.": "Type a message of your own, or press this one.",
    "The ferry leaves from pier 19.": "Tell it one more thing.",
    SKIP: "Now add some small talk, so that time passes.",
    "What's my pet's name?": "Now ask about something that you told it.",
    "Which pier was it?": "Ask about the other thing too.",
}


def next_step(log: Sequence[Said | int]) -> str | None:
    """What to suggest next. Someone who writes their own messages is only told to skip."""
    done = [SKIP if isinstance(line, int) else line.text for line in log]
    if all(step in STEPS for step in done):
        return next((step for step in STEPS if step not in done), None)
    return None if SKIP in done else SKIP
