"""Draw the README's picture: python scripts/draw_readme.py"""

from pathlib import Path

import memsim
from memsim.charts.probes import probe_map

chat = memsim.example("riya")
run = memsim.simulate(chat, "window+facts", budget=1000, tokenizer="o200k_base")
wanted = ["What is my dog called?", "What is my sister called?", "What is my booking number?"]
wanted += ["Where did I go on holiday?", "Where do I live?"]
probes = [probe for question in wanted for probe in chat.probes if probe.question == question]
(Path(__file__).resolve().parents[1] / "docs/map.png").write_bytes(probe_map(run, probes).png())
