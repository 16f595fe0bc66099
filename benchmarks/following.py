"""How often the chat follows the right message: python benchmarks/following.py"""

import json
import warnings
from pathlib import Path

from memsim.live.shared_chat import SharedChat
from memsim.text.asking import is_question

warnings.simplefilter("ignore")
right = missed = asked = 0
for case in json.loads(Path(__file__).with_suffix(".json").read_bytes()):
    chat = SharedChat(["window"], 1000, "You are a helpful assistant.")
    for message in case["told"]:
        chat.say(message)
    chat.skip(20)
    for one in case["asked"]:
        chat.say(one["question"])
        asked += 1
        missed += not is_question(one["question"])
        right += chat.followed == chat.log[one["about"]].place
print(f"Followed the labelled message for {right} of {asked}. {missed} were not seen as questions.")
