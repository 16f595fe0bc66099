"""The game: the chat with its memory hidden. Question it, guess, and then see the requests."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from memsim.charts.style import spoken
from memsim.diagnosis import Mystery, Reply
from memsim.diagnosis.mystery import Asked, small_talk
from memsim.diagnosis.setups import PAIRS, SINGLES, available, hideable
from memsim.live.shared_chat import Said, about_which, log_small_talk
from memsim.support.errors import MemsimError
from memsim.text.asking import is_question
from memsim.text.embeddings import default_embedder, has_embedding_model
from memsim.widgets.markup import Html, card, fold, quiet, table, text, unit, verdict
from memsim.widgets.screen import Live, Shown
from memsim.widgets.talk import bubbles
from memsim.widgets.talk.cards import quoted
from memsim.widgets.talk.pane import ChatPane, still_of

# Each suggested message, and the questions that are suggested about it.
SUGGESTED = {
    "My dog is called Pepper.": ["What is my dog called?"],
    "The ferry left from pier 19. Oh well.": ["Which pier was it?", "Where did the boat depart?"],
}
NO_HINT = "What have we been talking about?"
SKIPS = (5, 20, 100)  # turns
OUTCOMES = {
    Reply.QUOTED: ("yes", "It could quote that message, word for word."),
    Reply.KNEW: ("partly", "It could not quote that message, but had these words of it: {}."),
    Reply.BLANK: ("no", "It had nothing of that message."),
    Reply.REFUSED: ("no", "It refused the request, as too large."),
}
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


class Question(NamedTuple):
    """What was asked, and the message that it was about."""

    asked: Asked
    about: Said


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
        self.pair = False
        actions: dict[str, Any] = {
            "skip": lambda turns: self.wait(int(turns)),
            "pick": lambda place: self.pick(int(place)),
            "guess": self.guess,
            "open": lambda number: self.look_at(int(number)),
            "pair": lambda ticked: setattr(self, "pair", ticked == "True"),
            "restart": lambda _: self.start(),
        }
        self.pane = ChatPane(self.say, actions)
        super().__init__([self.pane])
        self.start(mystery)

    def start(self, mystery: Mystery | None = None) -> None:
        self.suspects = available(SINGLES + PAIRS) if mystery else hideable(self.pair)
        self.mystery = mystery or Mystery(seed=self.seed, pair=self.pair)
        if self.seed is not None and mystery is None:
            self.seed += 1
        self.lines: list[Said | Question | int] = [Said(m, n) for n, m in self.mystery.told.items()]
        self.about: Said | None = None  # the message that the next question is about
        self.picked = False  # whether the player chose that message
        self.guessed = ""
        self.opened: int | None = None  # after the guess, the line whose request is on show
        self._draw()

    def say(self, message: str) -> None:
        """Tell it something, or ask. A question takes no turn, so it reminds it of nothing."""
        told = [line for line in self.lines if isinstance(line, Said)]
        if not is_question(message):
            self.mystery.tell(message)
            self.about = Said(message, max(self.mystery.told))
            self.picked = False
            self.lines.append(self.about)
        elif not told:
            raise MemsimError("Tell it something first, and then ask about that.")
        else:
            if self.about is None or not (self.picked or message == NO_HINT):
                self.about = about_which(message, told) or self.about or told[-1]
            self.lines.append(
                Question(self.mystery.ask_about(message, self.about.place), self.about)
            )
        self._draw()

    def pick(self, place: int) -> None:
        if place in self.mystery.told:
            self.about = Said(self.mystery.told[place], place)
            self.picked = True
        self._draw()

    def wait(self, turns: int) -> None:
        self.mystery.wait(turns)
        log_small_talk(self.lines, turns)
        self._draw()

    def guess(self, name: str) -> None:
        self.guessed = self.guessed or name
        asked = [n for n, line in enumerate(self.lines) if isinstance(line, Question)]
        self.look_at(max(asked, default=None))

    def look_at(self, number: int | None) -> None:
        self.opened = number
        self._draw()

    def _draw(self) -> None:
        self.pane.hint = "" if self.guessed else "Tell it something, or ask"
        side = self._reveal() if self.guessed else self._moves()
        self.pane.show(
            log="".join(self._line(n, line) for n, line in enumerate(self.lines)),
            note=quiet(self._note()),
            chips="" if self.guessed else "".join(self._chips()),
            side=card("", side),
        )

    def _line(self, number: int, line: Said | Question | int) -> str:
        if isinstance(line, int):
            return bubbles.gap(f"{line} turns of small talk")
        if isinstance(line, Said):
            if self.guessed:
                return bubbles.bubble(line.text)
            return bubbles.pickable(line.text, "pick", line.place, line == self.about)
        question = bubbles.bubble(line.asked.question)
        if self.guessed:
            question = bubbles.pickable(line.asked.question, "open", number, number == self.opened)
        kind, sentence = OUTCOMES[line.asked.reply]
        outcome = sentence.format(", ".join(line.asked.answer.split()))
        about = quiet(f"About {quoted(line.about.text, 50)}")
        return f"{question}<div>{about}{verdict(outcome, kind)}</div>"

    def _note(self) -> str:
        if self.guessed:
            return "" if self.opened is None else "Click any question to read its request."
        if self.about is None:
            return "A new assistant is waiting. Tell it something, let time pass, and ask."
        return f"Turns so far: {self.mystery.turns:,}. Ask about the outlined message."

    def _chips(self) -> list[str]:
        told = self.mystery.told.values()
        chips = [bubbles.suggestion(one, is_next=True) for one in SUGGESTED if one not in told][:1]
        if self.about:
            chips += map(bubbles.suggestion, [*SUGGESTED.get(self.about.text, []), NO_HINT])
        return [*chips]

    def _moves(self) -> str:
        told = [line for line in self.lines if isinstance(line, Said)][-4:]
        moves = {
            "Choose a message to ask about": [
                bubbles.pickable(line.text, "pick", line.place, line == self.about) for line in told
            ],
            "Let time pass": [bubbles.button(f"Skip {n} turns", "skip", n) for n in SKIPS if told],
            "Guess its memory, and see the answer": [
                bubbles.button(_named(name), "guess", name) for name in self.suspects
            ],
        }
        return "".join(
            f'<h3>{title}</h3><div class="m-chips">{"".join(buttons)}</div>'
            for title, buttons in moves.items()
            if buttons
        )

    def _reveal(self) -> str:
        right = self.mystery.guess(self.guessed)
        said = f"{'Right' if right else 'Not quite'}: you guessed {_named(self.guessed)}."
        sign = SIGNS.get(self.mystery.reveal().name)
        shown = [
            verdict(said, "yes" if right else "no"),
            f"<p>The memory was: <b>{text(_named(self.mystery.reveal().name))}</b>.</p>",
            quiet(f"Its settings were: {self.mystery.reveal().setup}."),
            quiet(f"What gives it away: {sign}") if sign else "",
            f'<div class="m-chips">{bubbles.button("New mystery", "restart", is_next=True)}',
            f"{bubbles.tick_box('Combine two memories', 'pair', self.pair)}</div>",
        ]
        if self.opened is not None and isinstance(line := self.lines[self.opened], Question):
            request = line.asked.request
            title = f"Read the request for {quoted(line.asked.question, 40)}"
            size = f" ({request.size:,} {unit(request)}{', refused' * request.overflow})"
            whole = bubbles.request(request.messages, [line.about.text, *line.asked.answer.split()])
            shown.append(fold(title + size, whole, "request", opened=True))
        return "".join(shown)

    def still(self) -> Sequence[Shown]:
        said = quiet("Here you question an assistant that hides its memory.")
        return [still_of(log="".join(map(bubbles.bubble, SUGGESTED)), note=said)]


def _named(name: str) -> str:
    return " and ".join(map(spoken, name.split("+")))
