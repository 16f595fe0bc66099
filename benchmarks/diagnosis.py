"""How often `diagnose` is right on random set-ups, and how long it takes.

python benchmarks/diagnosis.py [--first-seed N] [--seeds N] [--tokenizer NAME ...]
"""

import argparse
import time

import memsim
from memsim.diagnosis import confusion, trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=50, help="set-ups of each mechanism")
    parser.add_argument("--tokenizer", nargs="+", default=["o200k_base", "gpt2", "words"])
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    try:
        for name in options.tokenizer:
            memsim.get_tokenizer(name)
    except memsim.MemsimError as error:
        parser.exit(1, f"{error}\n")
    if not memsim.has_embedding_model():
        print("The embedding model is absent, so semantic is left out.")

    for title, pairs in (("Single mechanisms", False), ("Pairs", True)):
        start = time.process_time()
        results = trials(seeds, pairs=pairs, tokenizers=options.tokenizer)
        each = (time.process_time() - start) / len(results)
        right = f"{results['right'].sum()} of {len(results)} right ({results['right'].mean():.1%})"
        print(f"\n{title}: {right}, {each:.2f} s of processor time each")
        print(confusion(results).to_string())


if __name__ == "__main__":
    main()
