"""The game: question a mystery assistant, guess its memory, and see the requests."""

from collections.abc import Callable, Sequence
from typing import Any

from memsim._support.errors import MemsimError
from memsim.charts.style import GREY, WARNING, look
from memsim.diagnosis import Mystery, Reply
from memsim.diagnosis.mystery import Reveal, small_talk
from memsim.diagnosis.setups import LOOK_ALIKES, PAIRS, SINGLES, available
from memsim.text.embeddings import default_embedder, has_embedding_model
from memsim.widgets.markup import card, paragraph, problem, scrolling
from memsim.widgets.request import side_by_side
from memsim.widgets.view import Live, Screen, Shown, button, choice, row, slider, switch, text_box

OPENING = "A new assistant is waiting. Tell it something, let time pass, and ask."
FIRST_MOVES = ("My dog is called Pepper.", "What is my dog called?", "Pepper")
COLOURS = {Reply.BLANK: GREY, Reply.REFUSED: WARNING}
RIGHT = look("facts").colour


class Game(Live):
    """With a `seed`, everyone gets the same mysteries in the same order.

    The first can be a `mystery` of your own. Nothing about it reaches the page before the guess.
    """

    def __init__(self, mystery: Mystery | None = None, seed: int | None = None) -> None:
        if mystery is not None and not isinstance(mystery, Mystery):
            raise MemsimError(f'Give a Mystery, like Mystery("window", 500), not {mystery!r:.40}.')
        if has_embedding_model():  # embed the small talk now, or the pause would betray `semantic`
            for message in small_talk():
                default_embedder()(message.content)
        self.seed = seed
        self.message = _box("Your message", 620, self.tell)
        self.turns = slider("Turns of small talk", 2, 1, 200)
        self.question = _box("Question", 400, self.ask)
        self.answer = _box("Right answer", 216, self.ask)
        self.suspect = choice("Your guess", available(SINGLES))
        self.pair = switch("Hide two mechanisms next time")
        self.opened = choice("Request for", [])
        self.opened.layout.width = "620px"
        self.opened.observe(lambda _: self._draw(), "value")
        self.screen = Screen()
        self._playing = [
            row([self.message, button("Tell", self.tell)]),
            row([self.turns, button("Let time pass", self.wait)]),
            row([self.question, self.answer, button("Ask", self.ask)]),
            row([self.suspect, button("Guess and reveal", self.guess)]),
        ]
        self._again = row([button("New mystery", self.start), self.pair])
        super().__init__()
        self.start(mystery)

    def start(self, mystery: Mystery | None = None) -> None:
        pairs = [kind for kind in available(PAIRS) if kind not in LOOK_ALIKES]
        if mystery is None:
            self.mystery = Mystery(seed=self.seed, pair=self.pair.value)
            self.suspect.options = pairs if self.pair.value else available(SINGLES)
            self.seed = None if self.seed is None else self.seed + 1
        else:
            self.mystery = mystery
            self.suspect.options = available(SINGLES + PAIRS)
        self.suspect.index = 0
        self.message.value, self.question.value, self.answer.value = FIRST_MOVES
        self.cards: list[str] = [paragraph(OPENING)]
        self.revealed: Reveal | None = None
        self.children = [*self._playing, self._again, self.screen]
        self._draw()

    def tell(self) -> None:
        def move() -> str:
            self.mystery.tell(said := self.message.value)
            self.message.value = ""
            return card(f"Turn {self.mystery.turns}: you said", said, look("question").colour)

        self._play(move)

    def wait(self) -> None:
        def move() -> str:
            self.mystery.wait(self.turns.value)
            return paragraph(f"Small talk, up to turn {self.mystery.turns}.")

        self._play(move)

    def ask(self) -> None:
        def move() -> str:
            reply = self.mystery.ask(self.question.value, self.answer.value)
            title = f"You asked: {self.question.value} ({self.answer.value})"
            return card(title, repr(reply), COLOURS.get(reply, RIGHT))

        self._play(move)

    def guess(self) -> None:
        right = self.mystery.guess(self.suspect.value)
        revealed = self.mystery.reveal()
        title = f"{'Right' if right else 'Not quite'}: you guessed {self.suspect.value}"
        self.cards = [card(title, f"It was {revealed.setup}.", RIGHT if right else WARNING)]
        self.opened.options = [
            (f"after turn {asked.request.turn - 1}: {asked.question[:80]} ({asked.answer[:30]})", n)
            for n, asked in enumerate(revealed.asked)
        ]
        self.opened.index = len(revealed.asked) - 1 if revealed.asked else None
        self.revealed = revealed
        self.children = [self._again, *[self.opened] * bool(revealed.asked), self.screen]
        self._draw()

    def still(self) -> Sequence[Shown]:
        return [card("The game", "Run this notebook to question a mystery assistant.", GREY)]

    def _play(self, move: Callable[[], str]) -> None:
        try:
            self.cards.append(move())
        except MemsimError as error:
            self._draw(problem(str(error)))
        else:
            self._draw()

    def _draw(self, refusal: str = "") -> None:
        if self.revealed is None:
            self.screen.show(refusal + scrolling(self.cards, 280, at_end=True))
        elif self.revealed.asked:
            asked = self.revealed.asked[self.opened.value]
            request = side_by_side(asked.request, height=250)
            self.screen.show(self.cards[0] + paragraph(repr(asked.reply)) + request)
        else:
            self.screen.show(
                self.cards[0] + paragraph("You asked nothing, so there is no request.")
            )


def _box(name: str, width: int, on_enter: Callable[[], None]) -> Any:
    box = text_box(name, live=True)
    box.layout.width = f"{width}px"
    box.on_msg(lambda _box, sent, _data: on_enter() if sent.get("event") == "submit" else None)
    return box
