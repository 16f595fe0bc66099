"""How often `diagnose` is right on random set-ups, and how long it takes.

python benchmarks/diagnosis.py [--first-seed N] [--seeds N] [--tokenizer NAME ...]
"""

import argparse
import time
from random import Random

import pandas as pd

import memsim
from memsim.diagnosis.setups import PAIRS, SINGLES, available, random_setup


def diagnosed(kind: str, seed: int, tokenizers: list[str]) -> str:
    rng = Random(f"{kind} {seed}")
    memory, _, budget, reserve, _ = random_setup(rng, kind)
    hidden = memsim.Mystery(memory, budget, reserve=reserve, tokenizer=rng.choice(tokenizers))
    return memsim.diagnose(hidden).name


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

    for title, kinds in (("Single mechanisms", SINGLES), ("Pairs", PAIRS)):
        start = time.process_time()
        rows = [
            (k, diagnosed(k, seed, options.tokenizer)) for seed in seeds for k in available(kinds)
        ]
        results = pd.DataFrame(rows, columns=["hidden", "diagnosed"])
        results["right"] = results["hidden"] == results["diagnosed"]
        each = (time.process_time() - start) / len(results)
        right = f"{results['right'].sum()} of {len(results)} right ({results['right'].mean():.1%})"
        print(f"\n{title}: {right}, {each:.2f} s of processor time each")
        print(pd.crosstab(results["hidden"], results["diagnosed"]).to_string())


if __name__ == "__main__":
    main()
