"""One chat, several memories. You type once, and each memory's card shows what it would send."""

import json
from collections.abc import Sequence
from typing import Any

from memsim.chat.tokens import get_tokenizer
from memsim.client.chosen import ChatModel
from memsim.live.shared_chat import SharedChat
from memsim.support.errors import MemsimError, as_list, whole_number
from memsim.text.embeddings import default_embedder, has_embedding_model
from memsim.widgets.markup import Html, fold, quiet, text, unit
from memsim.widgets.screen import Live, Shown
from memsim.widgets.talk import bubbles, cards, tour
from memsim.widgets.talk.answering import SLOT, Answering
from memsim.widgets.talk.pane import ChatPane, still_of

FOUR = ("window", "summary", "facts", "search")
IN_THE_FOLD = ("full", "window+facts+search")
SYSTEM = "You are a helpful assistant. Reply in one short sentence."
BUDGETS = {"tokens": 250, "words": 170}  # about the same room, in either unit
INVITATION = "Tell it something, let time pass, and see if you can catch it forgetting."
LEAST, MOST, STEP = 50, 1000, 10  # of the budget's slider


class Talk(Live):
    """`memories` is any of "window", "summary", "facts" and "search".

    Replies come from `model`, or else from the one that `memsim.use_model` or the command chose.
    """

    def __init__(
        self,
        memories: str | Sequence[str] = FOUR,
        budget: int | None = None,
        model: ChatModel | None = None,
        system: str = SYSTEM,
    ) -> None:
        self.names = list(dict.fromkeys(as_list(memories)))
        if not self.names or not all(name in FOUR for name in self.names):
            raise MemsimError(f"Choose the chat's memories from {', '.join(FOUR)}.")
        self.unit = unit(get_tokenizer())
        budget = BUDGETS[self.unit] if budget is None else whole_number("budget", budget, least=1)
        self.extras = IN_THE_FOLD if len(self.names) > 1 else ()
        self.chat = SharedChat([*self.names, *self.extras], budget, system)
        self._opening = budget
        actions: dict[str, Any] = {
            "skip": lambda _: self._after(self.chat.skip, tour.SKIPPED_TURNS),
            "follow": lambda place: self._after(self.chat.follow, int(place)),
            "budget": lambda budget: self._after(self.chat.set_budget, int(budget)),
            "restart": lambda _: self._after(self.chat.restart),
            "writer": lambda ticked: self._after(self._let_model_write, ticked == "True"),
            "retry": lambda _: self._after(self.answering.switch_on),
            "save": lambda _: self._save(),
        }
        hint = "Tell it something, or ask"
        self.pane = ChatPane(lambda typed: self._after(self.chat.say, typed), actions, hint)
        super().__init__([self.pane])
        self.answering: Answering = Answering(self.pane, model)
        self._draw()
        if has_embedding_model():  # load it now, or the first question would wait for it
            default_embedder()

    def _after(self, action: Any, *arguments: Any) -> None:
        """Act, and then redraw, even if the action was refused."""
        try:
            action(*arguments)
        finally:
            self._draw()

    def _draw(self) -> None:
        chat = self.chat
        if chat.writer_failure:
            self.answering.fail(chat.writer_failure)
            chat.writer_failure = ""
        with self.pane.hold_sync():
            self.pane.show(**self._slots(chat), foot=self._foot())
            self.answering.answer({n: chat.outcome(n)[0] for n in self.names if chat.latest})

    def _slots(self, chat: SharedChat) -> dict[str, str]:
        outcomes = {name: chat.outcome(name) for name in self.names if chat.log}
        step = tour.next_step(chat.log)
        chips = [bubbles.suggestion(step, is_next=True)] if step and step != tour.SKIP else []
        if chat.log:
            chips.append(bubbles.button(tour.SKIP, "skip", is_next=step == tour.SKIP))
        lines = [
            bubbles.gap(f"{line} turns of small talk")
            if isinstance(line, int)
            else bubbles.pickable(line.text, "follow", line.place, line.place == chat.followed)
            for line in chat.log
        ]
        return {
            "head": self._head(),
            "log": "".join(lines) or quiet(INVITATION),
            "brief": cards.in_brief({name: fate for name, (_, fate) in outcomes.items()}),
            "note": self._note(chat, step),
            "chips": "".join(chips),
            "side": self._question(chat) + self._cards(chat, self.names),
        }

    def _head(self) -> str:
        title = "One chat, four memories" if len(self.names) == len(FOUR) else ""
        budget = self.chat.budget
        step = STEP if self._opening % STEP == 0 else 1
        ends = f'min="{min(LEAST, self._opening)}" max="{max(MOST, self._opening)}" step="{step}"'
        return (
            f'<h2 class="m-grow">{title}</h2><label class="m-quiet">Budget<input type="range" '
            f'data-do="budget" {ends} value="{budget}"><output>{budget:,}</output>{self.unit}'
            f"</label>{bubbles.button('Start again', 'restart')}"
        )

    def _note(self, chat: SharedChat, step: str | None) -> str:
        said = []
        if chat.guessed:
            said.append("The outlined message is our guess at what you are asking about.")
        if sum(not isinstance(line, int) for line in chat.log) > 1:
            said.append("Click a message to see whether it was sent.")
        if step:
            said.append(tour.STEPS[step])
        elif chat.log and isinstance(chat.log[-1], int):
            said.append("Now ask about something that you told it.")
        return quiet(" ".join(said))

    def _question(self, chat: SharedChat) -> str:
        """What the cards are the answer to."""
        asked = "What would each memory send?" if len(self.names) > 1 else "What would be sent?"
        if chat.followed is not None:
            message = cards.quoted(chat.messages[chat.followed].content, 60)
            asked = f"Is {message} in the {'latest' if chat.latest else 'next'} request?"
        return f'<p class="m-asked">{text(asked)}</p>'

    def _cards(self, chat: SharedChat, names: Sequence[str]) -> Html:
        writer = chat.writer.name if chat.writer else "rules"
        shown = []
        for name in names:
            request, fate = chat.outcome(name) if chat.log else (None, None)
            shown.append(cards.memory_card(name, writer, request, fate, opened=len(names) == 1))
        return cards.side_by_side(shown)

    def _foot(self) -> str:
        more = []
        if self.extras and self.chat.log:
            more += [self._cards(self.chat, self.extras)]
            more += [cards.running_costs(self.chat.totals(), self.unit)]
        model = self.answering.model
        if model and model.writes and {"summary", "facts"} & {*self.names}:
            words = "Let the model write the summary and the facts too. It then reads every turn."
            more.append(bubbles.tick_box(words, "writer", self.chat.writer is not None))
        more.append(bubbles.button("Save this chat as a file", "save"))
        title = (
            "More memories, the running cost, and a copy of this chat"
            if self.extras
            else "Keep a copy of this chat"
        )
        body = f'<div class="m-more">{"".join(more)}</div>'
        language = "".join(map(quiet, self.chat.notices() if self.extras else []))
        return language + SLOT + fold(title, body, "more")

    def _let_model_write(self, ticked: bool) -> None:
        self.chat.set_writer(self.answering.model if ticked else None)

    def _save(self) -> None:
        if not self.chat.log:
            raise MemsimError("There is nothing to save yet. Send a message first.")
        messages = [message.to_dict() for message in self.chat.messages]
        self.pane.download("chat.json", json.dumps(messages, ensure_ascii=False, indent=1))

    def stills(self) -> dict[str, Html]:
        """The view after each suggested click. A saved notebook never holds what was typed."""
        chat = SharedChat(self.names, self._opening, self.chat.system)
        drawn = {}
        for step in tour.STEPS:
            if step == tour.SKIP:
                chat.skip(tour.SKIPPED_TURNS)
            else:
                chat.say(step)
            slots = self._slots(chat)
            drawn[step] = still_of(log=slots["log"], side=slots["side"])
        return drawn

    def still(self) -> Sequence[Shown]:
        return [self.stills()["What's my pet's name?"]]
