"""The game: question a mystery assistant, guess its memory, and see the requests."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace

from memsim.charts.style import GREY, WARNING, look, spoken
from memsim.diagnosis import Mystery, Reply
from memsim.diagnosis.mystery import Reveal, small_talk
from memsim.diagnosis.setups import PAIRS, SINGLES, available, hideable
from memsim.support.errors import MemsimError
from memsim.text.answers import says
from memsim.text.embeddings import default_embedder, has_embedding_model
from memsim.widgets.markup import Html, card, paragraph, problem, scrolling, table
from memsim.widgets.request import side_by_side
from memsim.widgets.screen import Live, Screen, Shown
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import button, choice, row, slider, switch

OPENING = "A new assistant is waiting. Tell it something, let time pass, and ask."
FIRST_MOVES = ("My dog is called Pepper.", "What is my dog called?", "Pepper")
EXAMPLE = " ".join(FIRST_MOVES[1:])
COLOURS = {Reply.BLANK: GREY, Reply.REFUSED: WARNING}
RIGHT = look("facts").colour
SIGNS = {
    "full": "Quotes everything, until the chat outgrows the budget. Then it refuses.",
    "window": "Quotes everything back to some turn, and knows nothing before it.",
    "summary": "Quotes recent turns. It knows a few words or a sentence of some older "
    "messages, and the wording of your question makes no difference.",
    "facts": "Knows old plain statements about you, and misses passing remarks.",
    "search": "Quotes an old message, if your question shares a keyword with it.",
    "semantic": "Quotes an old message, even when you ask in other words.",
}


def signs() -> Html:
    """What gives each mechanism away."""
    return table(["Memory", "What gives it away"], [[spoken(n), sign] for n, sign in SIGNS.items()])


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
        self.message = TypingBox(
            "Your message", self.tell, hint=f"such as: {FIRST_MOVES[0]}", button="Tell"
        )
        self.turns = slider("Turns of small talk", 2, 1, 200)
        # One box holds both, since a box sends nothing until its own Enter or button.
        self.question = TypingBox("Question, then its answer", self.ask, button="Ask", keep=True)
        self.answer = SimpleNamespace(value="")  # for a program that sets the two apart
        self.suspect = choice("Your guess", [])
        self.pair = switch("Combine two memories next time")
        self.opened = choice("Request for", [])
        self.opened.layout.width = "620px"
        self.opened.observe(lambda _: self._draw(), "value")
        self.screen = Screen()
        self._playing = [
            self.message,
            row([self.turns, button("Let time pass", self.wait)]),
            self.question,
            row([self.suspect, button("Guess and reveal", self.guess)]),
        ]
        self._again = row([button("New mystery", self.start), self.pair])
        super().__init__()
        self.start(mystery)

    def start(self, mystery: Mystery | None = None) -> None:
        if mystery is None:
            self.mystery = Mystery(seed=self.seed, pair=self.pair.value)
            self.suspect.options = hideable(self.pair.value)
            self.seed = None if self.seed is None else self.seed + 1
        else:
            self.mystery = mystery
            self.suspect.options = available(SINGLES + PAIRS)
        self.suspect.index = 0
        self.message.value = FIRST_MOVES[0]
        self.question.value = EXAMPLE
        self.answer.value = ""
        self.cards: list[str] = [paragraph(OPENING)]
        self.revealed: Reveal | None = None
        self.children = [*self._playing, self._again, self.screen]
        self._draw()

    def tell(self, typed: str = "") -> None:
        with self._move():
            self.mystery.tell(said := typed or self.message.value)
            self.message.value = ""
            title = f"Turn {self.mystery.turns}: you said"
            self.cards.append(card(title, said, look("question").colour))

    def wait(self) -> None:
        with self._move():
            self.mystery.wait(self.turns.value)
            self.cards.append(paragraph(f"Small talk, up to turn {self.mystery.turns}."))

    def ask(self, typed: str = "") -> None:
        with self._move():
            question, answer = _question_and_answer(typed or self.question.value)
            answer = answer if typed else self.answer.value or answer or FIRST_MOVES[2]
            if not answer:
                raise MemsimError(f"Put the right answer after a question mark, as in: {EXAMPLE}")
            reply = self.mystery.ask(question, answer)
            title = f"You asked: {question} ({answer})"
            self.cards.append(card(title, repr(reply), COLOURS.get(reply, RIGHT)))

    def guess(self) -> None:
        right = self.mystery.guess(self.suspect.value)
        revealed = self.mystery.reveal()
        title = f"{'Right' if right else 'Not quite'}: you guessed {self.suspect.value}"
        self.cards = [card(title, f"It was {revealed.setup}.", RIGHT if right else WARNING)]
        self.opened.options = [
            (f"turn {asked.request.turn}: {asked.question[:80]} ({asked.answer[:30]})", n)
            for n, asked in enumerate(revealed.asked)
        ]
        self.opened.index = len(revealed.asked) - 1 if revealed.asked else None
        self.revealed = revealed
        self.children = [self._again, *([self.opened] if revealed.asked else []), self.screen]
        self._draw()

    def still(self) -> Sequence[Shown]:
        return [card("The game", "Here you question an assistant that hides its memory.", GREY)]

    @contextmanager
    def _move(self) -> Iterator[None]:
        try:
            yield
        except MemsimError as error:
            self._draw(problem(str(error)))
        else:
            self._draw()

    def _draw(self, refusal: str = "") -> None:
        if self.revealed is None:
            self.screen.show(refusal + scrolling(self.cards, 280, at_end=True))
        elif self.revealed.asked:
            asked = self.revealed.asked[self.opened.value]
            messages = asked.request.chat.messages
            words = [asked.answer]
            planted = [n for n in self.revealed.told if n < len(messages)]
            focus = [n for n in planted if says(messages[n].content, words)]
            request = side_by_side(asked.request, height=250, focus=focus, words=words)
            self.screen.show(self.cards[0] + paragraph(repr(asked.reply)) + request)
        else:
            self.screen.show(
                self.cards[0] + paragraph("You asked nothing, so there is no request.")
            )


def _question_and_answer(typed: str) -> tuple[str, str]:
    """Split at the last question mark. Without one, it is all question."""
    found = re.fullmatch(r"(.*[?？؟])(.*)", typed, re.DOTALL)
    return (found[1], found[2].strip(' ()=:"“”')) if found else (typed, "")
