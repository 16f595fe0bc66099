"""The price that suits a chat: its own model's, its provider's, or else one that is assumed."""

from typing import NamedTuple

from memsim.chat.conversation import Conversation
from memsim.pricing.own_terms import own_terms
from memsim.pricing.price import Price, get_price

USUAL_PRICE = "gpt-6.2-sol"  # a model whose caching rules are all published
# For each product, how its models' names begin, and the model that stands for them.
PROVIDERS = {
    "ChatGPT": ("gpt", USUAL_PRICE),
    "Claude": ("claude", "claude-sonnet-5-5"),
    "Gemini": ("gemini", "gemini-3.8-flash"),
}


class Suited(NamedTuple):
    """A price, and the sentence that says what was `assumed` in choosing it, if anything."""

    price: Price
    assumed: str = ""


def suited_price(chat: Conversation) -> Suited:
    if chat.log and (own := own_terms(chat.log)):
        return Suited(own)
    if chat.product in PROVIDERS:
        _, name = PROVIDERS[chat.product]
        why = f"A {chat.product} export is priced as one of that company's models"
    elif chat.product:
        name = USUAL_PRICE
        why = f"memsim has no price for {chat.product}"
    else:
        name, why = _by_model(chat)
    return Suited(get_price(name), f"{why}, so the prices of {name} are assumed.")


def _by_model(chat: Conversation) -> tuple[str, str]:
    """For a chat that names no model with a rate: the price to assume, and why."""
    calls = chat.log.calls if chat.log else ()
    model = next((call.model for call in calls if call.model), "")
    if not model:
        return USUAL_PRICE, "memsim does not know which model wrote the replies"
    same_provider = (name for start, name in PROVIDERS.values() if start in model.lower())
    return next(same_provider, USUAL_PRICE), f"memsim has no rate for {model:.80}"
