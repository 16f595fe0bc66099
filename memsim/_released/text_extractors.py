"""Names that `memsim.text.extractors` once defined, and still answers to."""

from memsim.text.extractors import NOT_ENGLISH, NOT_OWN, read_message


def why_not_stored(sentence: str) -> str:
    """Why nothing is taken from a sentence, such as "it is a question". Empty if something is."""
    reasons = [one.reason for one in read_message(sentence)] or ["it is empty, code or a quotation"]
    return (
        max(reasons, key=lambda why: (why == NOT_ENGLISH, why == NOT_OWN)) if all(reasons) else ""
    )
