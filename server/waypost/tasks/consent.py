"""Tells a clear yes and a clear no from any other answer to a request for approval or for more reading."""

import re
from typing import Literal

Consent = Literal["yes", "no", "unclear"]

_RELAYED = r"(?:(?:the )?user (?:has )?(?:said |says |answered |replied )?)?"
_YES = (
    r"(?:y|yes|yep|yeah|yup|ok|okay|sure|fine|agreed|granted|confirmed|lgtm|of course|absolutely"
    r"|no problem|no objections?"
    r"|(?:i |we )?(?:approve[sd]?|agree)(?: (?:it|this|that|of it|the change))?|(?:looks|sounds) good(?: to me)?"
    r"|(?:you (?:may|can) )?(?:go ahead|go on|carry on|proceed|continue|read on|keep reading)|do it|do so|extend)"
)
_POLITE = r"(?:please|thanks|thank you|after all|and)"
# All of the answer must say yes: any other word may be a condition or a negation.
_CLEAR_YES = re.compile(rf"{_RELAYED}(?:{_POLITE} )*{_YES}(?: (?:{_YES}|{_POLITE}))*")
_CLEAR_NO = re.compile(
    rf"{_RELAYED}(?:n$|no(?! problem| objection| idea)|nope|never|not (?:approved?|now|yet)|do not|don t|den(?:y|ied)"
    r"|declined?|reject(?:ed)?|refused?|stop)\b"
)
# A clear yes is a few words.
_LONGEST = 200


def consent(answer: str) -> Consent:
    """What an answer grants. A question mark or a symbol beside a yes makes it unclear."""
    words = " ".join(re.sub(r"""[.,;:!'’"“”*`—–-]""", " ", answer.lower()).split())
    if len(words) <= _LONGEST and _CLEAR_YES.fullmatch(words):
        return "yes"
    return "no" if _CLEAR_NO.match(words) else "unclear"
