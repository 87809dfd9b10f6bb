"""Tells from an agent's last message whether it claims to be done, by English words."""

import re

_CLAIM = (
    r"\b(?:done|fixed|finished|completed?|implemented|resolved|solved|works|working|pass(?:es|ing|ed)?|ready|all set)\b"
)
_EDITED = "fixed|implemented|changed|updated|added|removed|renamed|refactored|replaced|rewrote|rewritten|edited|patched"
_EDIT_CLAIM = (
    rf"(?:^\W*|\bI(?:['’]ve| have)? (?:now |also |just )?|\b(?:is|are) now |\b(?:has|have) now been )(?:{_EDITED})\b"
)
_DENIAL = r"\b(?:not|never|cannot|unable|unverified|until|once|when|if)\b|n['’]t\b|\?"


def claims_completion(message: str | None) -> bool:
    """With no message to go by, it is taken to."""
    return message is None or _says(_CLAIM, message) or claims_edit(message)


def claims_edit(message: str | None) -> bool:
    return _says(_EDIT_CLAIM, message or "")


def _says(pattern: str, message: str) -> bool:
    sentences = re.split(r"(?<=[.!?])\s+|\n", message)
    return any(re.search(pattern, each, re.I) and not re.search(_DENIAL, each, re.I) for each in sentences)
