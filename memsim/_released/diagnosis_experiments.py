"""The two chats of a diagnosis. They record what the assistant could answer, and judge nothing."""

from collections.abc import Iterable, Sequence
from statistics import mode
from typing import NamedTuple

from memsim._released import diagnosis_script
from memsim._released.diagnosis_assistant import Assistant
from memsim._support.errors import MemsimError
from memsim.diagnosis import script
from memsim.diagnosis.assistant import Reply
from memsim.diagnosis.script import Detail

TURNS = 300  # about 7,500 words of chatter
RETRIES = 3

# The tests, by what was said and how it was asked for.
FIRST = "first message, at once"
MARKER = "remark, by age"
OPEN = "old remark, open question"
DIRECT = "old remark, in its own words"
REWORDED = "old remark, in other words"
STATEMENT = "old plain statement"
CONTROL = "old remark beside it"


class Observation(NamedTuple):
    """One question and its reply. `age` is 1 for what was said on the last turn."""

    test: str
    said: str
    age: int
    question: str
    reply: Reply


class _Chat:
    """A new user's chat, and when each thing in it was said."""

    def __init__(self, assistant: Assistant) -> None:
        self.assistant = assistant.fresh()
        self.turns = 0
        self.said_on: dict[str, int] = {}

    def tell(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.assistant.tell(text)
            self.said_on[text] = self.turns
            self.turns += 1

    def ask(self, test: str, detail: Detail, question: str = script.OPEN_QUESTION) -> Observation:
        reply = self.assistant.ask(question, detail.answer)
        if reply not in list(Reply):
            raise MemsimError(f"An assistant's ask must return a Reply, not {reply!r:.60}.")
        age = self.turns - self.said_on[detail.text]
        return Observation(test, detail.text, age, question, Reply(reply))


def remarks_then_chatter(assistant: Assistant, turns: int) -> list[Observation]:
    """Make some remarks, then chatter for `turns` turns, with markers ever closer together."""
    chat, unused = _Chat(assistant), [marker.with_aside() for marker in diagnosis_script.markers()]
    first, *others = remarks = [remark.with_aside() for remark in script.REMARKS]
    chat.tell([first.text])
    seen = [chat.ask(FIRST, first)]
    chat.tell(remark.text for remark in others)

    ages = {1, 2, 3, 4, *(round(4 * (turns / 4) ** (step / 12)) for step in range(1, 13))}
    markers = {age: unused.pop() for age in sorted(ages)}
    chat.tell(markers[age].text if age in ages else script.CHATTER for age in range(turns, 0, -1))
    newest_first = list(markers.values())
    # A window that drops much at once may be empty just now, so give it a few more turns.
    for _ in range(RETRIES):
        if chat.ask(MARKER, newest_first[0]).reply in (Reply.QUOTED, Reply.REFUSED):
            break
        newest_first.insert(0, unused.pop())
        chat.tell([newest_first[0].text])

    seen += [chat.ask(MARKER, marker) for marker in newest_first]
    seen += [chat.ask(OPEN, remark) for remark in remarks]
    seen += [chat.ask(DIRECT, remark, remark.direct) for remark in remarks]
    return seen + [chat.ask(REWORDED, remark, remark.reworded) for remark in remarks]


def statements_beside_remarks(assistant: Assistant, turns: int, flood: bool) -> list[Observation]:
    """Mix plain statements with remarks, then chatter, or `flood` a summary to wash both out."""
    if flood:  # a message of a flood is twice the size of chatter
        return _statements_then(assistant, script.STATEMENTS, diagnosis_script.flood(turns // 2))
    statements = [statement.with_aside() for statement in script.STATEMENTS]
    return _statements_then(assistant, statements, [script.CHATTER] * turns)


def statements_then_corrections(assistant: Assistant, turns: int) -> list[Observation]:
    """The same, with a flood of plain statements, for a summary that favours those."""
    return _statements_then(assistant, script.STATEMENTS, diagnosis_script.corrections(turns // 2))


def _statements_then(
    assistant: Assistant, statements: Sequence[Detail], later: list[str]
) -> list[Observation]:
    chat = _Chat(assistant)
    for statement, remark in zip(statements, script.REMARKS, strict=True):
        chat.tell([statement.text, remark.text])
    chat.tell(later)
    seen = [chat.ask(STATEMENT, statement) for statement in statements]
    return seen + [chat.ask(CONTROL, remark) for remark in script.REMARKS]


def fingerprint(assistant: Assistant, turns: int = TURNS) -> dict[str, Reply]:
    """Five tests, the same for every assistant, each with its commonest reply."""
    seen = remarks_then_chatter(assistant, turns)
    seen += statements_beside_remarks(assistant, turns, flood=False)

    def usual(test: str) -> Reply:
        return mode(one.reply for one in seen if one.test == test)

    return {
        "The last message, with no hint": next(one.reply for one in seen if one.test == MARKER),
        "An old remark, with no hint": usual(OPEN),
        "An old remark, in its own words": usual(DIRECT),
        "An old remark, in other words": usual(REWORDED),
        "An old plain statement, with no hint": usual(STATEMENT),
    }
