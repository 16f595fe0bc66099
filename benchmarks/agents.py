"""What an agent's run costs, and how fast it is simulated: python benchmarks/agents.py [LOG]

LOG is an agent's log, such as a pi session. Without one, a made-up run of
440 calls stands in. Times are CPU seconds, and each run counts its chat afresh.
"""

import gc
import json
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial

from langchain.agents.middleware import ClearToolUsesEdit
from langchain_core.messages import BaseMessage, convert_to_messages

import memsim
from memsim import ClearTools, Conversation, Message
from memsim.analysis.agent_memories import AGENT_MEMORIES
from memsim.charts.probes import probe_map
from memsim.chat.message import ToolCall
from memsim.pricing import beside_log
from memsim.pricing.saving import sweep
from memsim.pricing.suited import suited_price
from memsim.readers import read_text

MEMORIES = ("full", "window", "clear", "compact")
LESSON_BUDGETS = (80_000, 160_000)
BUDGET, TRIGGER, PRICE = 100_000, 50_000, "claude-sonnet-5-5"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        gc.collect()
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return statistics.median(times)


def made_up(calls: int) -> Conversation:
    """One turn, in which each call reads a file that the result before it named."""
    messages = [Message("system", "You are a coding agent."), Message("user", "Mend the tests.")]
    for n in range(calls - 1):
        read = ToolCall(f"c{n}", "read", f'{{"path": "src/part{n}/main.py"}}')
        lines = (f"def step_{n}_{line}(value): return value + {line}" for line in range(8))
        result = "\n".join([*lines, f"see src/part{n + 1}/main.py"])
        messages.append(Message("assistant", "I will read the next file.", tool_calls=(read,)))
        messages.append(Message("tool", result, tool_call_id=read.id))
    return Conversation([*messages, Message("assistant", "Done.")])


def priced(chat: Conversation, memories: object) -> None:
    memsim.compare(replace(chat), memories, BUDGET, price=PRICE)  # a copy has nothing counted yet


def bills(chat: Conversation) -> None:
    print(beside_log(chat))
    table = memsim.compare(chat, ["full", *AGENT_MEMORIES], LESSON_BUDGETS, price="log")
    print(table.filter(["memory", "budget", "overflow", "values_kept", "dollars"]).round(2))
    advice = seconds(lambda: sweep(memsim.simulate(replace(chat)), suited_price(chat).price))
    print(f"the app's search for a saving: {advice:.2f} s")


def growth() -> None:
    small, large = made_up(1000), made_up(10_000)
    for memory in MEMORIES:
        few, many = (
            seconds(partial(priced, small, memory)),
            seconds(partial(priced, large, memory), 1),
        )
        print(f"{memory}, priced: 1,000 calls {few:.2f} s, 10,000 calls {many:.2f} s", end=" ")
        print(f"({many / few:.1f} times)")


def long_runs() -> None:
    for calls in 400, 4000:
        chat, messages = made_up(calls), []
        for n, message in enumerate(chat.messages):  # a message from the user every five calls
            messages += [Message("user", "Go on.")] * (n > 2 and n % 10 == 2) + [message]
        probes = [memsim.Probe("Which file?", f"src/part{n}/main.py") for n in (2, 50, 300)]
        run = memsim.simulate(Conversation(messages, probes=probes), ClearTools(trigger=2000))
        mapped = seconds(partial(probe_map, run), 1)
        asked = [{"id": f"c{n}", "name": "read"} for n in range(calls)]
        results = [{"role": "tool", "tool_call_id": c["id"], "content": "ok"} for c in asked]
        task = {"role": "user", "content": "Read them all."}
        text = json.dumps([task, {"role": "assistant", "tool_calls": asked}, *results])
        loaded = seconds(partial(read_text, text))
        print(
            f"{calls:,} calls: map under clear {mapped:.2f} s, loaded as one reply {loaded:.3f} s"
        )


def langchain_requests(
    chat: Conversation, messages: list[BaseMessage], stops: list[int], tuned: bool = True
) -> list[list[BaseMessage]]:
    """LangChain's middleware edits a deep copy of the history on each call.

    `tuned` is the fastest use of its edit: nothing is copied, and the edited list is fed back.
    Either way each message is counted only once, which the middleware itself does not manage.
    """
    size, edit = memsim.get_tokenizer().message_size, ClearToolUsesEdit(trigger=TRIGGER, keep=3)
    total, requests = memsim.get_tokenizer().request_overhead, [messages[:0]]
    for stop in stops:
        start = len(requests[-1])
        total += sum(map(size, chat.messages[start:stop]))
        requests.append(requests[-1] + messages[start:stop] if tuned else deepcopy(messages[:stop]))
        edit.apply(requests[-1], count_tokens=lambda _, known=total: known)
    return requests[1:]


def against_langchain(chat: Conversation) -> None:
    def ours() -> memsim.Run:
        run = memsim.simulate(replace(chat), ClearTools(keep=3, trigger=TRIGGER))
        assert len(run.calls)
        return run

    run = ours()
    messages = convert_to_messages([message.to_dict() for message in chat.messages])
    theirs = partial(langchain_requests, chat, messages, [c.stop for c, _ in run.call_record])
    same = sum(
        [m["content"] for m in run.request(turn, call).messages] == [m.content for m in request]
        for turn, call, request in zip(run.calls["turn"], run.calls["call"], theirs(), strict=True)
    )
    size = memsim.get_tokenizer().message_size
    mine, counting = seconds(ours, 5), seconds(lambda: sum(map(size, chat.messages)), 5)
    print(f"clear: {mine:.3f} s, of which counting tokens {counting:.3f} s")
    print(f"  {same:,} of {len(run.calls):,} requests are identical to LangChain's")
    uses = {"as its middleware runs": seconds(partial(theirs, False), 1), "tuned": seconds(theirs)}
    for use, slow in uses.items():
        print(f"  LangChain, {use}: {slow:.3f} s, {slow / mine:.1f} times as long")


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    warnings.simplefilter("ignore")
    log = memsim.load(sys.argv[1])[0] if sys.argv[1:] else made_up(440)
    if log.log:
        bills(log)
    priced(made_up(5), MEMORIES)  # load the libraries first
    print(
        f"compare of {', '.join(MEMORIES)}, priced: {seconds(partial(priced, log, MEMORIES)):.2f} s"
    )
    against_langchain(log)
    growth()
    long_runs()
