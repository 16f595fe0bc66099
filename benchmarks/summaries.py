"""What the rules keep: python benchmarks/summaries.py [FILE ...] [--show] [--speed]

Each chat is folded in six equal chunks into 200 tokens. The figure is the share of probes whose
answer's words are on a line of the last summary. With no FILE, the chats are the three examples.
--show prints those summaries, and --speed times 100,000 generated turns at a budget of 4,000.
"""

import sys
import time
import warnings

import pandas as pd

import memsim
from memsim.chat.generator import generate
from memsim.memory.summarisers import TOPICS, condense
from memsim.text.answers import says


def last_summary(chat: memsim.Conversation, limit: int = 200) -> str:
    count, summary, turns = memsim.get_tokenizer("o200k_base").count, "", chat.turns
    for n in range(6):
        chunk = turns[len(turns) * n // 6 : len(turns) * (n + 1) // 6]
        summary = condense(summary, [m for turn in chunk for m in turn.messages], limit, count)
    return summary


def trial(chats: list[memsim.Conversation]) -> pd.DataFrame:
    rows = []
    for chat in chats:
        texts = {"condense": last_summary(chat)}
        if "--show" in sys.argv:
            print(f"{chat.title}\n{texts['condense']}\n")
        texts["condense, less its topics"] = texts["condense"].partition(TOPICS)[0]
        for name, text in texts.items():
            rows += [(name, p.kind, says(text, p.answers)) for p in chat.probes if p.answers]
    table = pd.DataFrame(rows, columns=["summariser", "kind", "kept"])
    print(f"{len(table) // 2} probes")
    return table.pivot_table("kept", "summariser", "kind", margins=True).astype(float).round(2)


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        chats = [chat for path in sys.argv[1:] if path[:2] != "--" for chat in memsim.load(path)]
    print(trial(chats or [memsim.example(name) for name in memsim.EXAMPLES]).to_string())
    if "--speed" in sys.argv:
        chat, start = generate(100_000), time.process_time()
        memsim.simulate(chat, "summary", 4000, tokenizer="o200k_base")
        print(f"100,000 turns: {time.process_time() - start:.1f} s of CPU time")


if __name__ == "__main__":
    main()
