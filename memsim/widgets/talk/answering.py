"""The chat's model, if it has one: its replies in the cards, and a line on how it is doing."""

from collections.abc import Mapping

from memsim.client.chosen import ChatModel, chosen_model
from memsim.core.request import Request
from memsim.support.errors import MemsimError
from memsim.widgets.markup import quiet
from memsim.widgets.talk import bubbles
from memsim.widgets.talk.pane import ChatPane
from memsim.widgets.talk.replies import Replies
from memsim.widgets.talk.waiting import gave_up

SLOT = '<div data-slot="model"></div>'
NO_MODEL = (
    "No model is running, so nothing replies to you. A card shows what a model would be sent. "
    "The small talk and its replies are fictional, and were written beforehand by a model."
)
ABOUT = (
    "{} writes the replies. They stay in their cards, and join no history. A model can miss what "
    "it was sent, and invent what it was not."
)


class Answering:
    """A model that has failed is not asked again until `switch_on` is called."""

    def __init__(self, pane: ChatPane, model: ChatModel | None) -> None:
        self.pane = pane
        self.model = model
        self.replies: Replies | None = None
        try:
            self.model = model or chosen_model()
        except MemsimError as error:
            self.fail(str(error))
        else:
            self.switch_on()

    def switch_on(self) -> None:
        self.replies = Replies(self.model, self._show, self.fail) if self.model else None
        self.pane.show(model=quiet(ABOUT.format(self.model.name) if self.model else NO_MODEL))

    def answer(self, requests: Mapping[str, Request]) -> None:
        """Show the reply to each of these requests in the card of that name, and no others."""
        if replies := self.replies:
            replies.want({name: one for name, one in requests.items() if not one.overflow})

    def fail(self, why: str) -> None:
        """Say why in one line, and go on without the model."""
        replies, self.replies = self.replies, None
        if replies:
            replies.want({})
        instead = "The chat goes on without it."
        self.pane.show(model=gave_up(why, instead, can_retry=self.model is not None))

    def _show(self, name: str, reply: str) -> None:
        shown = bubbles.bubble(reply, user=False, by="The model's reply") if reply else ""
        self.pane.show(**{f"reply {name}": shown})
