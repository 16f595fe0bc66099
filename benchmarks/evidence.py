"""How `explain` scales when the answer is in every message: python benchmarks/evidence.py"""

import time

import memsim


def main() -> None:
    for memory in ("window", "facts"):
        took = []
        for turns in (1000, 10_000):
            said = [memsim.Message("user", f"I like tea from farm {n}.") for n in range(turns)]
            run = memsim.simulate(memsim.Conversation(said), memory, 2000, tokenizer="words")
            start = time.process_time()
            run.explain("What do I like?", "tea")
            took.append(time.process_time() - start)
        print(f"{memory}: 1,000 turns {took[0]:.2f} s, 10,000 turns {took[1]:.2f} s of CPU time")


if __name__ == "__main__":
    main()
