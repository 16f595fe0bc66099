"""When a memory costs less than re-sending everything: python benchmarks/money.py"""

import memsim

PRICE = "gpt-5.2"
MEMORIES = "full search model_facts window model_summary summary".split()
HYBRIDS = ["window+facts+search", "window+model_facts+search"]


def main() -> None:
    table = memsim.compare(memsim.EXAMPLES, MEMORIES + HYBRIDS, 1200, price=PRICE)
    table["answers"] = table["recall"] * table["probes"]
    totals = table.groupby("memory").agg({"dollars": "mean", "answers": "sum", "probes": "sum"})
    print(totals.sort_values("dollars").round(3))

    chat = memsim.generate(1000)
    runs = [memsim.simulate(chat, "full")]
    runs += [memsim.simulate(chat, memsim.Window(drop=drop), 4000) for drop in (0, 0.5)]
    print(f"\n{runs[0].turns['sent'].max():,} tokens: full, a window, and one that drops half")
    for pause in (60, 3600):
        bills = (memsim.bill(run, PRICE, pause=pause)["dollars"].sum() for run in runs)
        print(f"Pauses of {pause} s:", *(f"${dollars:.2f}" for dollars in bills))


if __name__ == "__main__":
    main()
