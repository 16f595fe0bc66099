"""A chat with the app that a learner wrote, beside the request that it made.

Their function takes every question at once, so it runs from the start for each new message. The
model is not asked again: each earlier call gets the response that it got the first time.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from memsim.chat.tokens import get_tokenizer
from memsim.models.stand_in import size, stand_in
from memsim.simple import Messages
from memsim.support.errors import MemsimError, whole_number
from memsim.widgets.calls import Call, ModelFunction, checked, make_call
from memsim.widgets.markup import Html, card, mistake, quiet, unit
from memsim.widgets.screen import Live, Shown
from memsim.widgets.talk import bubbles
from memsim.widgets.talk.pane import ChatPane, still_of
from memsim.widgets.talk.waiting import arriving, gave_up, one_line

MOST_CALLS = 5  # new calls for one message, so that a runaway loop cannot run up a bill
INVITATION = "This is your app. Tell it something, chat for a while, and then ask about it."

Key = tuple[str, int]  # a request's last message, and how many requests have ended with it


class Turn(NamedTuple):
    question: str
    reply: str
    calls: dict[Key, Call]  # those that the app made for this question


class OwnApp(Live):
    """Chat with `app(model, questions, budget)`, which returns a list of replies."""

    def __init__(self, app: Callable[..., Any], model: ModelFunction, budget: int) -> None:
        self.app = app
        self.model = model
        self.budget = whole_number("budget", budget, least=1)
        self.turns: list[Turn] = []
        self.failure = ""  # while there is one, the stand-in takes the model's place
        self._unused: dict[str, Call] = {}  # by request: calls made by a run that then went wrong
        actions: dict[str, Callable[[str], object]] = {
            "request": lambda place: self._draw(int(place)),
            "restart": lambda _: self._restart(),
            "retry": lambda _: self._retry(),
        }
        self.pane = ChatPane(self._say, actions)
        super().__init__([self.pane])
        self._draw()

    def _say(self, question: str) -> None:
        try:
            self.turns.append(self._run(question))
        except Exception as error:  # the learner's code may fail in any way
            self._draw()
            self.pane.show(side=mistake(error))
            raise MemsimError("Your app did not reply. Fix it, and press Send again.") from None
        self._unused.clear()
        self._draw()

    def _run(self, question: str) -> Turn:
        earlier = {key: call for turn in self.turns for key, call in turn.calls.items()}
        new: dict[Key, Call] = {}
        endings: Counter[str] = Counter()

        def remembering(messages: Messages) -> Any:
            last = checked(messages).messages[-1].content
            endings[last] += 1
            key = (last, endings[last])
            if key in earlier:
                return earlier[key].response
            if len(new) == MOST_CALLS:
                raise MemsimError(f"Your app made over {MOST_CALLS} calls for one message.")
            new[key] = self._ask(messages, question)
            return new[key].response

        questions = [*(turn.question for turn in self.turns), question]
        replies = _latest(self.app)(remembering, list(questions), self.budget)
        if not new:
            raise MemsimError("Your app did not call the model for this message.")
        is_complete = isinstance(replies, list) and len(replies) == len(questions)
        if not is_complete or not isinstance(replies[-1], str):
            raise MemsimError(
                f"Return a list with the text of each reply. Yours returned {replies!r:.100}."
            )
        return Turn(question, replies[-1], new)

    def _ask(self, messages: Messages, question: str) -> Call:
        request = repr(messages)
        if request not in self._unused and self.model is not stand_in and not self.failure:
            self.pane.show(log=self._log(None) + arriving(question))
            try:
                self._unused[request] = make_call(self.model, messages)
            except Exception as error:  # and so may their server
                self.failure = one_line(error)
        return self._unused.get(request) or make_call(stand_in, messages)

    def _restart(self) -> None:
        self.turns.clear()
        self._draw()

    def _retry(self) -> None:
        self.failure = ""
        self._draw()

    def _draw(self, picked: int | None = None) -> None:
        """Show the chat, and the request for one turn: the latest, unless another is `picked`."""
        if picked is None or picked >= len(self.turns):
            picked = len(self.turns) - 1
        note = quiet("Click a message to see its request.") if len(self.turns) > 1 else ""
        self.pane.show(
            log=self._log(picked) or quiet(INVITATION),
            note=gave_up(self.failure, "The stand-in replies instead.") if self.failure else note,
            chips=bubbles.button("Start again", "restart") if self.turns else "",
            side=self._requests(self.turns[picked] if self.turns else None),
        )

    def _log(self, picked: int | None) -> str:
        shown = []
        for place, (question, reply, calls) in enumerate(self.turns):
            *_, last = calls.values()
            shown.append(bubbles.pickable(question, "request", place, place == picked))
            shown.append(last.reply_bubble(reply))
        return "".join(shown)

    def _requests(self, turn: Turn | None) -> Html:
        body: str = quiet("Send a message to see its request here.")
        if turn:
            requests = [call.request for call in turn.calls.values()]
            body = "".join(self._size(one) + bubbles.request(one) for one in requests)
        return card("What your app sent", body)

    def _size(self, request: Messages) -> Html:
        used = size(request)
        said = f"{used:,} {unit(get_tokenizer())}"
        if used > self.budget:
            return Html(f'<p class="m-no">{said}, which is over the budget of {self.budget:,}</p>')
        return quiet(f"{said}, in a budget of {self.budget:,}")

    def still(self) -> Sequence[Shown]:
        """A saved notebook never holds what was typed."""
        return [still_of(log=quiet(INVITATION), side=self._requests(None))]


def _latest(app: Callable[..., Any]) -> Any:
    """The function that now has this one's name, so that fixing an app does not end its chat."""
    return getattr(app, "__globals__", {}).get(getattr(app, "__qualname__", ""), app)
