"""What a chat shows while it waits for a model, and once that model has failed."""

from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, quiet, text
from memsim.widgets.talk import bubbles


def arriving(question: str, reply: str = "") -> Html:
    """A message, and as much of its reply as there is so far."""
    so_far = bubbles.bubble(reply, user=False) if reply else quiet("Waiting for the model…")
    return Html(f'<div class="m-arriving">{bubbles.bubble(question)}{so_far}</div>')


def one_line(error: Exception) -> str:
    """Why a model failed."""
    said = str(error) if isinstance(error, MemsimError) else f"{type(error).__name__}: {error}"
    line = " ".join(said.split())[:400]
    return line if line.endswith((".", "?", "!")) else f"{line}."


def gave_up(why: str, instead: str, can_retry: bool = True) -> Html:
    """A failure and what happens instead, with a button for the action "retry"."""
    line = f'<p class="m-no" role="status">{text(why)} {text(instead)}</p>'
    return Html(line + (bubbles.button("Try it again", "retry") if can_retry else ""))
