"""When a memory costs less than re-sending everything: python benchmarks/money.py"""

import memsim

PRICE = "gpt-6.2-sol"
OTHER_PRICES = ("claude-sonnet-5-5", "gpt-5.5", "claude-haiku-4-5")
MEMORIES = "full search model_facts window model_summary summary".split()
HYBRIDS = ["window+facts+search", "window+model_facts+search"]


def main() -> None:
    table = memsim.compare(memsim.EXAMPLES, MEMORIES + HYBRIDS, 1200, price=PRICE)
    table["answers"] = table["recall"] * table["probes"]
    totals = table.groupby("memory").agg({"dollars": "mean", "answers": "sum", "probes": "sum"})
    print(totals.sort_values("dollars").round(3))
    for price in OTHER_PRICES:
        table = memsim.compare(memsim.EXAMPLES, ["full", "window"], 1200, price=price)
        full, window = table.groupby("memory")["dollars"].mean()
        print(f"{price}: full ${full:.3f}, window ${window:.3f}")

    chat = memsim.generate(1000)
    runs = [memsim.simulate(chat, "full")]
    runs += [memsim.simulate(chat, memsim.Window(drop=drop), 4000) for drop in (0, 0.5)]
    print(f"\n{runs[0].turns['sent'].max():,} tokens: full, a window, and one that drops half")
    for pause in (60, 3600):
        bills = (memsim.bill(run, PRICE, pause=pause)["dollars"].sum() for run in runs)
        print(f"Pauses of {pause} s:", *(f"${dollars:.2f}" for dollars in bills))


if __name__ == "__main__":
    main()
