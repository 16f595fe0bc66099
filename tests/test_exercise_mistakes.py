"""A check names the learner's own line, wherever the error was raised."""

import json

import pytest

from memsim.exercises.build import check_only_user
from memsim.exercises.diagnosis import check_identify


def misspelt(messages, room):
    return messages.cpoy()


@pytest.mark.parametrize(
    ("check", "attempt", "error", "line"),
    [
        (check_only_user, misspelt, "AttributeError", "in misspelt: return messages.cpoy("),
        (check_only_user, lambda messages, room: messages[99], "IndexError", "messages[99]"),
        (check_identify, lambda assistant: assistant.wait(-1), "MemsimError", "wait(-1)"),
        (check_identify, lambda assistant: json.loads("<"), "JSONDecodeError", "json.loads"),
        (check_identify, lambda assistant: {}["x" * 9999], "KeyError", "9999"),
    ],
)
def test_a_mistake_is_told_in_two_lines(check, attempt, error, line):
    feedback = check(attempt)
    what, where = feedback.message.splitlines()
    assert not feedback.passed and error in what and len(what) < 500
    assert where.startswith("Line ") and line in where


def test_no_line_of_ours_is_blamed():
    assert "Line" not in check_identify(None).message
