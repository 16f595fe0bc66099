"""Logs that were loaded together: a sub-agent's calls join its run's, and copies count once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from memsim.chat.conversation import Conversation
from memsim.chat.log import CHAT, SUB_AGENT, Billed, Log
from memsim.readers.agent_steps import NOT_CALLS
from memsim.readers.notices import Notices

STARTS_AN_AGENT = ("Task", "Agent", "spawn_agent")
MISSING = (
    "The calls of sub-agents are missing from # log(s), so the real bill is higher: load the "
    "folder that holds their files too"
)
PLACEHOLDER = "The logged output of # call(s) is only a placeholder, so the real bill is higher"


def counted_once(chats: Iterable[Conversation], notices: Notices) -> Iterator[Conversation]:
    """The chats in their order. From the first such log on, they are held until all are read."""
    held: list[Conversation] = []
    for chat in chats:
        if held or (chat.log and chat.log.billed):
            held.append(chat)
        else:
            yield chat
    notices.file = ""
    logs = {n: chat.log for n, chat in enumerate(held) if chat.log and chat.log.billed}
    # A copied call belongs to the run that ended first, and never to a sub-agent.
    ended = {n: max(call.time or 0 for call in log.billed) for n, log in logs.items()}
    order = sorted(logs, key=lambda n: (bool(logs[n].parent), ended[n]))
    homes = {name: n for n in reversed(order) for name in logs[n].ids if name}
    homes |= {log.file.removesuffix(".jsonl"): n for n, log in logs.items() if "." in log.file}
    billed: dict[int, list[Billed]] = {}
    seen: set[str] = set()
    for n in order:
        made = _made_in(logs[n], notices)
        own = [call for call in made if call.key not in seen]
        seen.update(call.key for call in own if call.key)
        for _ in range(len(made) - len(own)):
            notices.tally(NOT_CALLS, "copies of calls that another of these logs has")
        folder, inside, _ = logs[n].file.partition("/subagents/")
        run = homes.get(folder, n) if inside else n
        above = {n}
        while (parent := homes.get(logs[run].parent, run)) not in above:
            run = parent
            above.add(run)
        own = own if run == n else [call._replace(kind=SUB_AGENT) for call in own]
        billed.setdefault(run, []).extend(own)
    for n, chat in enumerate(held):
        if n in billed:
            yield _billed_for(chat, logs[n], billed[n], notices)
        elif n not in logs:
            yield chat


def _made_in(log: Log, notices: Notices) -> list[Billed]:
    """The calls without those that a resumed log repeats. A run's own file is named after it."""
    made = [call for call in log.billed if call.earlier_run in ("", PurePosixPath(log.file).stem)]
    for _ in range(len(log.billed) - len(made)):
        notices.tally(NOT_CALLS, "copies of an earlier run's calls")
    return made


def _billed_for(
    chat: Conversation, log: Log, billed: list[Billed], notices: Notices
) -> Conversation:
    for call in billed:
        if call.kind != CHAT:
            notices.tally("Calls that were billed, and are not part of the chat", call.kind)
        if call.placeholder:
            notices.add(PLACEHOLDER)
    own = {call.place for call in billed if call.kind == CHAT}
    calls = tuple(call for call in log.calls if call.place in own or not call.usage)
    tools = (tool.name for call in calls for tool in chat.messages[call.place].tool_calls)
    starts_agents = any(name in STARTS_AN_AGENT for name in tools)
    lacks_them = starts_agents and all(call.kind != SUB_AGENT for call in billed)
    if lacks_them:
        notices.add(MISSING, log.file)
    log = replace(log, calls=calls, billed=tuple(billed), lacks_sub_agents=lacks_them)
    return replace(chat, log=log)
