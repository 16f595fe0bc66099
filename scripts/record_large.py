"""Record a large model on the examples, one step at a time, each in a fresh context.

    python scripts/record_large.py --model NAME --base-url URL --into FOLDER
    python scripts/record_large.py --exchange FOLDER

The first form asks any OpenAI-style endpoint. The second is for a model with no endpoint: it writes
each step that is ready as a .txt file, and the next run takes the .reply file of the same name.
A step that is already in the recording is never asked again.
"""

import argparse
import json
from datetime import date
from pathlib import Path
from typing import Any

from large_steps import every_step
from self_test_steps import TRIALS, trial_steps

import memsim
from memsim.client.reply_cache import digest
from memsim.support.paths import bundled

Messages = list[dict[str, Any]]


def from_endpoint(model: memsim.Model, messages: Messages) -> str:
    chat = memsim.Conversation.from_messages(messages)
    return model.reply(memsim.simulate(chat, tokenizer="words").request(len(chat.turns)))


def from_file(path: Path, messages: Messages) -> str | None:
    if path.with_suffix(".reply").exists():
        return path.with_suffix(".reply").read_text(encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(messages, indent=1, ensure_ascii=False)
    path.write_text(text if len(messages) > 1 else messages[0]["content"], encoding="utf-8")
    return None


def record(name: str, options: argparse.Namespace, model: memsim.Model | None) -> None:
    path = options.into / f"large_{name}.json"
    about = {"format": 1, "model": options.model or "a large language model", "steps": {}}
    recording = json.loads(path.read_bytes()) if path.exists() else about
    if recording["model"] != about["model"]:
        raise memsim.MemsimError(f"{path} is another model's. Give an empty folder with --into.")
    done = recording["steps"]
    is_trial = name in TRIALS
    steps = trial_steps(name, done) if is_trial else every_step(name, memsim.example(name), done)
    for key, messages, *place in steps:
        if key in done:
            continue
        if model:
            reply: str | None = from_endpoint(model, messages)
        else:
            folder = digest(key)[:8]  # the key itself would tell the model what is being tested
            reply = from_file(options.exchange / folder / f"{name}.txt", messages)
        if reply is not None:
            done[key] = {"date": str(date.today()), "messages": messages, "reply": reply.strip()}
            done[key].update(*place)
            text = json.dumps(recording, indent=1, ensure_ascii=False)
            path.write_text(text + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--model")
    source.add_argument("--exchange", type=Path)
    parser.add_argument("--base-url")
    parser.add_argument("--into", type=Path, default=bundled("data") / "recordings")
    parser.add_argument("--example", action="append", help="default: all of them")
    options = parser.parse_args()
    options.into.mkdir(parents=True, exist_ok=True)
    try:
        model = options.model and memsim.Model(
            options.model, options.base_url, max_calls=1000, max_tokens=4000
        )
        for name in options.example or [*memsim.EXAMPLES, "agent", *TRIALS]:
            record(name, options, model)
    except memsim.MemsimError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
