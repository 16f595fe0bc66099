"""From a command's options to the chats, memories and price that it works on."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence

from memsim.chat.conversation import Conversation
from memsim.chat.examples import ALL_EXAMPLES, EXAMPLES, example
from memsim.chat.tokens import get_tokenizer
from memsim.commands.model_choice import writer_of
from memsim.commands.output import note
from memsim.core.memory import Memory
from memsim.core.sizes import running_sizes
from memsim.memory.agents.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.hybrid import as_memory
from memsim.memory.summary import Summary
from memsim.pricing import Price, get_price
from memsim.pricing.billing import refuse_words
from memsim.pricing.gaps import roughly
from memsim.pricing.own_terms import OWN
from memsim.support.errors import MemsimError, whole_number


def chats_in(options: Namespace) -> Iterator[Conversation]:
    """The example of that name, unless a file has it; else a file's chats, one at a time."""
    file = options.file
    named = {name: getattr(options, name) for name in ("role", "content", "user")}
    named["chat"] = options.chat_column
    is_file = os.path.isfile(file)  # noqa: PTH113 (pathlib raises on an overlong name)
    if file.strip().casefold() in ALL_EXAMPLES and not is_file:
        if any(value is not None for value in named.values()):
            raise MemsimError(
                "An example has no columns or labels to name. Leave out --role, --content and "
                "--user, and give --chat only a number."
            )
        yield example(file)
        return
    if file.isalnum() and not os.path.lexists(file):
        examples = ", ".join(ALL_EXAMPLES)
        raise MemsimError(f"There is no file or example {file!r:.60}. The examples: {examples}.")
    from memsim.readers import iter_chats

    notices: list[str] = []
    yield from iter_chats(file, notices, **named)
    for notice in notices:
        note(notice)


def pick(options: Namespace) -> tuple[Conversation, int]:
    """The chat that `--chat N` picks, or else the first, and how many there are."""
    number = 1 if options.chat is None else whole_number("--chat", options.chat, least=1)
    picked, count = None, 0
    for count, chat in enumerate(chats_in(options), 1):
        if count == number:
            picked = chat
    if picked is None:
        raise MemsimError(f"There is no chat {number}: the last is {count}. See `memsim list`.")
    return picked, count


def memories_of(names: Sequence[str], options: Namespace) -> list[Memory]:
    memories = [as_memory(name) for name in names]
    parts = [part for memory in memories for part in memory.members]
    has_writer = any(type(part) in (Summary, Compact, Facts) for part in parts)
    if options.model is not None and not has_writer:
        raise MemsimError(
            "--model summarises and extracts, so it needs --memory summary or facts, or compact."
        )
    model = writer_of(options)
    return [model.memory(memory) for memory in memories] if model else memories


def price_of(options: Namespace) -> Price | None:
    """The price that was named, if any. Asking for a bill is refused if words were not named."""
    price = None if options.price in (None, OWN) else get_price(options.price)
    if options.price is not None:
        refuse_words(options.tokenizer)
    return price


def is_agent(chat: Conversation) -> bool:
    """Whether this is an agent's log, or the example of an agent."""
    examples = (example(name) for name in ALL_EXAMPLES if name not in EXAMPLES)
    return bool(chat.log) or (chat.has_tools and any(chat is each for each in examples))


def agent_budgets(chats: Sequence[Conversation], tokenizer: str | None) -> list[int]:
    """Room for the system prompt, and about a quarter or a half of the rest of the longest chat."""
    totals = [running_sizes(chat, get_tokenizer(tokenizer)) for chat in chats]
    system = max(sizes[chat.system_length] for chat, sizes in zip(chats, totals, strict=True))
    rest = max(max(sizes[-1] for sizes in totals) - system, 2000)
    return [int(roughly(system + rest / part)) for part in (4, 2)]
