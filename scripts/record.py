"""Run real models over the example conversations, and write data/recordings.

    pip install sentencepiece torch transformers
    python scripts/record.py summaries riya
    python scripts/record.py readings

The models take 2.6 GB. Every reply is cached, so an interrupted run resumes where it stopped.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.metadata import version
from typing import Any

from memsim.models.recordings import FORMAT, NEW_FIRST, SUMMARY_FIRST, fingerprint, recording_path

import memsim
from memsim._support.downloads import write_whole
from memsim.models.prompts import transcript
from memsim.models.reply_cache import ReplyCache

BART, FLAN = "facebook/bart-large-cnn", "google/flan-t5-base"
REVISIONS = {
    BART: "37f520fa929c961707657b28798b30c003dd100b",
    FLAN: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
}
LONGEST_INPUT = {BART: 1024, FLAN: 512}  # in the model's own tokens
DTYPE = "bfloat16"
BATCH = 8

# BART was trained to summarise whatever it is given, and takes no instructions.
SUMMARY_PROMPTS = {
    FLAN: "Summarize the following conversation.\n\n{text}\n\nSummary:",
    BART: "{text}",
}
# The lengths are those that BART is published with. Both models get the same.
SUMMARY_SETTINGS = {"num_beams": 2, "min_length": 56, "max_length": 142, "no_repeat_ngram_size": 3}
CHUNK = 240  # words at most, so that a chunk and a summary fit the smaller model's input
CONTROL = 8  # generations with no new text

READING_PROMPT = (
    "Read this conversation and answer the question. If the question is unanswerable, say "
    '"unanswerable".\n\n{text}\n\nQuestion from the user: {question}'
)
READING_SETTINGS = {"num_beams": 1, "max_new_tokens": 24}
READING_BUDGET = 250  # words
SOON = 3  # turns after the answer was last said


class LocalModel:
    """A sequence-to-sequence model that decodes without sampling, and never cuts its input."""

    def __init__(self, name: str) -> None:
        self.name, self.revision = name, REVISIONS[name]
        self.cache = ReplyCache()

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        return (
            AutoTokenizer.from_pretrained(self.name, revision=self.revision),
            AutoModelForSeq2SeqLM.from_pretrained(self.name, revision=self.revision, dtype=DTYPE),
        )

    def write(self, prompts: list[str], settings: dict[str, int]) -> list[str]:
        """A reply to each prompt. Those not in the cache are written in batches, for speed."""
        terms = {"model": self.name, "revision": self.revision, "dtype": DTYPE, **settings}
        asked = {prompt: {**terms, "prompt": prompt} for prompt in prompts}
        new = sorted((p for p in asked if self.cache.get(asked[p]) is None), key=len)
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            tokenizer, model = self.loaded
            given = tokenizer(batch, return_tensors="pt", padding=True)
            if given.input_ids.shape[1] > LONGEST_INPUT[self.name]:
                raise SystemExit(f"This is too long for {self.name}: {batch[-1][:200]!r}")
            written = model.generate(**given, do_sample=False, **settings)
            for prompt, tokens in zip(batch, written, strict=True):
                reply = tokenizer.decode(tokens, skip_special_tokens=True).strip()
                self.cache.put(asked[prompt], reply)
                print(f"{self.name}: {reply}", flush=True)
        return [self.cache.get(asked[prompt]) or "" for prompt in prompts]

    def described(self, prompt: str, settings: dict[str, int]) -> dict[str, Any]:
        return {
            "model": self.name,
            "revision": self.revision,
            "prompt": prompt,
            "settings": {"do_sample": False, "dtype": DTYPE, **settings},
            "software": {name: version(name) for name in ("torch", "transformers")},
        }


def allowance(chat: memsim.Conversation, words: int) -> int:
    """Code takes more tokens to a word, so a chat that has some gets fewer words."""
    return words * 3 // 4 if any("```" in message.content for message in chat.messages) else words


def chunks(chat: memsim.Conversation) -> list[list[int]]:
    """The start and stop of each run of whole turns that is folded in at once."""
    found: list[list[int]] = []
    most = allowance(chat, CHUNK)
    for turn in chat.turns:
        if found and len(transcript(chat.messages[found[-1][0] : turn.stop]).split()) <= most:
            found[-1][1] = turn.stop
        else:
            found.append([turn.start, turn.stop])
    return found


def series(chat: memsim.Conversation, model: LocalModel) -> Iterator[dict[str, Any]]:
    """Fold in every chunk, in both input orders. The control starts from the first summary too."""
    prompt = SUMMARY_PROMPTS[model.name]

    def summarise(*inputs: tuple[str, str]) -> list[str]:
        texts = ["\n".join(filter(None, parts)) for parts in inputs]
        return model.write([prompt.format(text=text) for text in texts], SUMMARY_SETTINGS)

    first, *later = (transcript(chat.messages[start:stop]) for start, stop in chunks(chat))
    steps = [summarise(("", first)) * 3]
    for number, new in enumerate(later):
        summary_first, new_first, control = steps[-1]
        inputs = [(summary_first, new), (new, new_first)]
        steps.append(
            summarise(*inputs, (control, "")) if number < CONTROL else [*summarise(*inputs), ""]
        )
    for column, order in enumerate((SUMMARY_FIRST, NEW_FIRST)):
        yield {
            **model.described(prompt, SUMMARY_SETTINGS),
            "order": order,
            "generations": [step[column] for step in steps],
            "control": [step[2] for step in steps[: CONTROL + 1]],
        }


def record_summaries(chat: memsim.Conversation, models: dict[str, LocalModel]) -> dict[str, Any]:
    recorded = [one for name in (FLAN, BART) for one in series(chat, models[name])]
    return {"chunks": chunks(chat), "series": recorded}


def requests(chat: memsim.Conversation) -> Iterator[tuple[str, int, memsim.Request]]:
    """Each question three times: from recent turns, from search results, and from notes."""
    for memory in ("window", "search", "summary+facts"):
        run = memsim.simulate(chat, memory, allowance(chat, READING_BUDGET), tokenizer="words")
        for number, probe in enumerate(chat.probes):
            soon = min(chat.turn_of(probe.evidence[-1]) + SOON, len(chat.turns))
            if probe.question.endswith("?"):  # "Suggest a snack" has no answer to mark
                yield memory, number, run.ask(probe.question, soon if memory == "window" else None)


def record_readings(chat: memsim.Conversation, models: dict[str, LocalModel]) -> dict[str, Any]:
    readings, prompts = [], []
    for memory, probe, request in requests(chat):
        text = transcript([entry.message for entry in request.entries[:-1]])
        prompts.append(READING_PROMPT.format(text=text, question=request.question.content))
        readings.append(
            {"memory": memory, "probe": probe, "turn": request.turn, "passages": request.passages}
        )
    for reading, answer in zip(
        readings, models[FLAN].write(prompts, READING_SETTINGS), strict=True
    ):
        reading["answer"] = answer
    described = models[FLAN].described(READING_PROMPT, READING_SETTINGS)
    return {**described, "budget": allowance(chat, READING_BUDGET), "readings": readings}


RECORDERS: dict[str, Callable[[memsim.Conversation, dict[str, LocalModel]], dict[str, Any]]] = {
    "summaries": record_summaries,
    "readings": record_readings,
}


def as_json(recording: dict[str, Any]) -> str:
    """JSON with one reading, or one summary, to a line."""
    if "readings" not in recording:
        return json.dumps(recording, ensure_ascii=False, indent=1) + "\n"
    rows = ",\n  ".join(json.dumps(row, ensure_ascii=False) for row in recording["readings"])
    outline = json.dumps({**recording, "readings": []}, ensure_ascii=False, indent=1)
    return outline.replace('"readings": []', f'"readings": [\n  {rows}\n ]') + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=RECORDERS)
    parser.add_argument("example", nargs="?", choices=memsim.EXAMPLES, help="by default, all")
    options = parser.parse_args()
    models = {name: LocalModel(name) for name in REVISIONS}
    for name in [options.example] if options.example else memsim.EXAMPLES:
        chat = memsim.example(name)
        recording = {"format": FORMAT, "conversation": name, "fingerprint": fingerprint(chat)}
        recorded = as_json(recording | RECORDERS[options.kind](chat, models))
        write_whole(recording_path(options.kind, name), recorded.encode("utf-8"))


if __name__ == "__main__":
    main()
