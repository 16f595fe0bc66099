"""Which speaker is the user and which is the assistant. A chat that leaves it open is refused."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from memsim.chat.blocks import plain
from memsim.chat.message import ROLES
from memsim.readers.fields import as_text, plain_label
from memsim.readers.headings import is_heading
from memsim.readers.notices import Notices, UnusableChat, quoted

# Not "Model", which in a paste more often opens a line inside a message.
ASSISTANT = (
    r"(?:ai )?assistant|ai|(?:chat)?bot|bing|bard|(?:github )?copilot|perplexity|meta ai|le chat"
    r"|(?:(?:chat ?)?gpt|claude|gemini|grok|llama|mistral|deepseek|qwen)(?:[- ]?\d[\d.]{0,3}o?)?"
)
SPEAKERS = {
    **ROLES,
    **dict.fromkeys("human you me prompter prompt humanmessage".split(), "user"),
    **dict.fromkeys("model response aimessage aimessagechunk".split(), "assistant"),
    **dict.fromkeys("observation toolresult toolmessage ipython".split(), "tool"),
    "systemmessage": "system",
}
# Words that show a speaker's side, alone or in a longer label such as "Support Agent 2".
HELPING = set(
    """agent rep representative support service care helpdesk desk operator advisor adviser staff
    admin assistant bot chatbot""".split()
)
HELPED = set(
    """user enduser customer client caller visitor guest contact requester shopper buyer patient
    student learner""".split()
)
HOW_TO_NAME = (
    "In the file, label the person's messages 'User' and the replies 'Assistant', and remove "
    "anyone else's"
)
HOW_TO_PLACE = (
    f"{HOW_TO_NAME}; or give the person's label as user=, and a table's column of labels as role= "
    "(in a command: --user and --role)"
)
IF_WRONG = "If that is wrong, label them 'User' and 'Assistant'"
MOSTLY = 0.7  # two speakers take turns if this share of the messages follow the other's


@lru_cache(maxsize=256)
def known_role(speaker: str) -> str | None:
    """The role that a label stands for in any chat, as "Human" and "ChatGPT" do."""
    label = plain_label(speaker[:100])
    return "assistant" if re.fullmatch(ASSISTANT, label) else SPEAKERS.get(plain(label))


@lru_cache(maxsize=256)
def side_of(speaker: str) -> str | None:
    """Like `known_role`, but also for the labels of a support chat, such as "Customer"."""
    if role := known_role(speaker):
        return role
    if is_heading(speaker):  # such as "Customer ID"
        return None
    words = re.findall(r"[^\W\d_]+", plain_label(speaker[:100]))
    if HELPING.intersection(words):  # first, since "Customer Service" has a word of each kind
        return "assistant"
    return "user" if HELPED.intersection(words) else None


def role_of(speaker: Any) -> str:
    """The role of a speaker in a format that has fixed labels."""
    if role := known_role(as_text(speaker)):
        return role
    raise _cannot_place([as_text(speaker)], HOW_TO_NAME)


def roles_of(speakers: Sequence[str], notices: Notices, is_text: bool = False) -> dict[str, str]:
    """The role of each label, given the label of every message in one chat.

    If one side has no known label, the only other name is that side. In text, where people often
    write just two names, the first of two that take turns is the user.
    """
    labels = {speaker: plain_label(speaker) for speaker in dict.fromkeys(speakers)}
    spelled = {name: speaker for speaker, name in labels.items()}
    roles = {name: side_of(name) for name in labels.values()}
    people = [name for name, role in roles.items() if role not in ("system", "tool")]
    if _are_numbered(people):
        roles |= dict.fromkeys(people)
    if unplaced := [name for name in people if not roles[name]]:
        order = [labels[speaker] for speaker in speakers if labels[speaker] in people]
        missing = [side for side in ("user", "assistant") if side not in roles.values()]
        is_clear = missing == ["user"] or (takes_turns(order) and (is_text or len(missing) == 1))
        are_names = all(name and not is_heading(name) for name in unplaced)
        if len(unplaced) != len(missing) or not is_clear or not are_names:
            raise _cannot_place([spelled[name] for name in unplaced])
        roles |= dict(zip(unplaced, missing, strict=True))
        named = {roles[name]: quoted(spelled[name]) for name in people}
        took = f"{named['user']} as the user and {named['assistant']} as the assistant"
        if is_text:
            notices.add(f"Took {took}. {IF_WRONG}")
        else:  # a table may hold many chats, each with its own names
            notices.add(f"Placed a speaker by elimination in # chat(s). {IF_WRONG}", took)
    users = [name for name in people if roles[name] == "user"]
    if len(users) > 1 and not all(map(known_role, users)):
        both = _listed(spelled[name] for name in users)
        raise UnusableChat(f"{both} could each be the user. {HOW_TO_PLACE}")
    # A data set may hold an example with no user, and then it says so in an API's own terms.
    if not users and (is_text or not ROLES.keys() >= set(people)):
        raise no_turns(spelled.values())
    return {speaker: str(roles[name]) for speaker, name in labels.items()}


def takes_turns(speakers: Sequence[str]) -> bool:
    """Whether most messages follow someone else's."""
    changes = sum(one != other for one, other in pairwise(speakers))
    return changes > MOSTLY * (len(speakers) - 1)


def no_turns(speakers: Iterable[str]) -> UnusableChat:
    """The refusal of a chat in which only these speak."""
    return UnusableChat(
        f"no message is the user's, as the only labels are {_listed(speakers)}. {HOW_TO_PLACE}"
    )


def _are_numbered(names: Sequence[str]) -> bool:
    """Whether these are two of a kind, such as "User 1" and "User 2", whose word shows no side."""
    stems = {re.sub(r"[ _]?\d+$| \w$", "", name) for name in names}
    return len(names) == 2 and len(stems) == 1 and stems.isdisjoint(names)


def _cannot_place(speakers: Sequence[str], remedy: str = HOW_TO_PLACE) -> UnusableChat:
    if not all(speakers):
        return UnusableChat(f"a message has no speaker. {HOW_TO_NAME}")
    verb = "is" if len(speakers) == 1 else "are"
    return UnusableChat(f"memsim cannot tell who {_listed(speakers)} {verb}. {remedy}")


def _listed(speakers: Iterable[str]) -> str:
    names = [quoted(speaker) for speaker in dict.fromkeys(speakers)]
    if len(names) > 5:
        names[4:] = ["others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
