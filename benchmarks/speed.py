"""How fast the simulator is: python benchmarks/speed.py [window live scale search explain start]"""

import gc
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from langchain_core.messages import BaseMessage, convert_to_messages, trim_messages

import memsim

BUDGET = 4000


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # so that neither side pays for the other's garbage
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def langchain_requests(
    chat: memsim.Conversation, messages: list[BaseMessage]
) -> list[list[BaseMessage]]:
    """Its fastest use: the trimmed list is fed back, and each message is counted once."""
    tokenizer, sizes = memsim.get_tokenizer("o200k_base"), {}

    def count(some: list[BaseMessage]) -> int:
        try:
            return sum([sizes[message.id] for message in some])
        except KeyError:
            for message in some:
                if message.id not in sizes:
                    sizes[message.id] = tokenizer.message_size(chat.messages[int(message.id)])
            return count(some)

    kept, requests = messages[:1], []
    for turn in chat.turns:
        request = trim_messages(
            [*kept, messages[turn.start]],
            max_tokens=BUDGET - tokenizer.request_overhead,
            token_counter=count,
            strategy="last",
            include_system=True,
            start_on="human",
        )
        requests.append(request)
        kept = request + messages[turn.start + 1 : turn.stop]
    return requests


def window() -> None:
    chat = memsim.generate(5000)
    messages = convert_to_messages(
        [{**m.to_dict(), "id": str(n)} for n, m in enumerate(chat.messages)]
    )

    dicts = [message.to_dict() for message in chat.messages]
    count = memsim.get_tokenizer("o200k_base").count

    def ours() -> memsim.Run:
        fresh = memsim.Conversation.from_messages(dicts)
        run = memsim.simulate(fresh, "window", BUDGET, 0, "o200k_base")
        assert len(run.turns) == 5000
        return run

    run = ours()
    for turn, theirs in enumerate(langchain_requests(chat, messages), 1):
        sent = [entry.message for entry in run.request(turn).entries]
        assert sent == [chat.messages[int(message.id)] for message in theirs]
    works = (
        ours,
        lambda: langchain_requests(chat, messages),
        lambda: [count(message["content"]) for message in dicts],
    )
    times = [[seconds(work) for work in works] for _ in range(15)]
    mine, theirs, counting = map(statistics.median, zip(*times, strict=True))
    print(f"5,000 turns from dicts, identical requests: {mine:.3f} s, LangChain {theirs:.3f} s")
    print(f"  {mine / theirs:.2f} of its time; tokenising alone takes {counting / theirs:.2f}")


def live() -> None:
    turns = memsim.generate(10_100).turns
    for memory in ("window", "summary", "facts"):
        chat, took = memsim.LiveChat(memory, BUDGET), []
        for turn in turns:
            started = time.perf_counter()
            chat.send(turn.question, lambda messages, turn=turn: turn.messages[1].content)
            took.append(time.perf_counter() - started)
        early, late = (1000 * statistics.mean(took[n - 100 : n + 100]) for n in (500, 10_000))
        print(f"live {memory}: turn 500 takes {early:.2f} ms, turn 10,000 takes {late:.2f} ms")


def one_run(memory: str, turns: int) -> None:
    memsim.simulate(memsim.generate(50), memory, BUDGET).turns.sum()  # load the libraries first
    chat, budget = memsim.generate(turns), None if memory == "full" else BUDGET
    took = seconds(lambda: memsim.simulate(chat, memory, budget).turns)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(took, peak / (2**20 if sys.platform == "darwin" else 2**10))


def scale() -> None:
    def measure(memory: str, turns: int) -> list[float]:
        command = [sys.executable, __file__, "--one", memory, str(turns)]
        output = subprocess.check_output(command, env={**os.environ, "TQDM_DISABLE": "1"})
        return [float(figure) for figure in output.split()]

    for memory in ("full", "window", "summary", "facts"):
        runs = [measure(memory, 10_000) + measure(memory, 100_000) for _ in range(3)]
        small, _, large, peak = map(statistics.median, zip(*runs, strict=True))
        print(f"{memory}: 10,000 turns {small:.2f} s, 100,000 turns {large:.2f} s", end=" ")
        print(f"({large / small:.1f} times), peak {peak:.0f} MB")


def search() -> None:
    chat = memsim.generate(10_000)
    for memory in ("search", "semantic", "tuned"):
        run = memsim.simulate(chat, memory, 2000)
        asked = [seconds(lambda p=p, r=run: r.ask(p.question).messages) for p in chat.probes]
        print(
            f"{memory}, 10,000 turns: {1000 * statistics.median(asked):.1f} ms a question", end=" "
        )
        print(f"(slowest {1000 * max(asked):.1f} ms)")


def explain() -> None:
    run = memsim.simulate(memsim.generate(4000), "window", BUDGET)
    asked = [seconds(lambda p=p: run.explain(p.question, p.answers[0])) for p in run.chat.probes]
    print(f"explain with your own answer, 4,000 turns: {1000 * statistics.median(asked):.0f} ms")
    missing = [seconds(lambda n=n: run.explain("Who?", f"nobody {n}")) for n in range(5)]
    print(f"  one never said: {missing[0]:.2f} s at first, and then {min(missing):.2f} s")


def start() -> None:
    for name, arguments in [
        ("import memsim", ["-c", "import memsim"]),
        ("memsim table", ["-m", "memsim", "table"]),
    ]:
        command = [sys.executable, *arguments]
        times = [seconds(lambda c=command: subprocess.check_output(c)) for _ in range(7)]
        print(f"{name}: {statistics.median(times):.2f} s")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        one_run(sys.argv[2], int(sys.argv[3]))
    else:
        parts = {part.__name__: part for part in (window, live, scale, search, explain, start)}
        for name in sys.argv[1:] or parts:
            parts[name]()
