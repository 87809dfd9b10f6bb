"""Decides what a reply says of each rule that applies: its text, its subject and size, or only its locator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from waypost.guide.rules.selection import Rule
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fit import Piece, fit, piece_of
from waypost.render.tokens import count_tokens
from waypost.replies.ledger import Ledger

# A quarter of the default budget. A larger budget is meant for code, and buys no more rules.
MAX_RULE_TOKENS = 500
# Outside a task, the longest rule files that come unasked: one for the path, and one for the whole repository.
# The second is about what its subject and size would cost.
SHORT_RULE_TOKENS, TINY_RULE_TOKENS = 300, 50
# A rule cut shorter than this says nothing, so it is named instead and comes with a later read.
_MIN_RULE_TOKENS = 30
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)
_SUBJECT_LENGTH, _SUBJECT_HEADINGS = 50, 3


@dataclass
class RuleTexts:
    sent: list[tuple[Piece, str]] = field(default_factory=list)
    """Each with why it applies."""
    described: list[tuple[Piece, str]] = field(default_factory=list)
    """Those whose text only programs get."""
    lines: list[str] = field(default_factory=list)
    """The sentences that name the others."""


def rule_texts(rules: Sequence[Rule], ledger: Ledger, share: Budget, *, in_task: bool) -> RuleTexts:
    """Name every rule within `share`, and give the text of those that are due. The ledger is told what was sent."""
    texts = RuleTexts()
    holding = {str(rule.passage.versioned): rule for rule in rules if rule.passage.trust == "rule"}
    lapsed = [_mention(rule) for rule in rules if rule.passage.trust != "rule"]
    lapsed_line = with_names("Rules that no longer hold: {}".format, lapsed, share.part(2 if holding else 1))
    share = share.after(lapsed_line)

    due = {key: rule for key, rule in holding.items() if not rule.name_only and not ledger.has_rule(key, "whole")}
    names = {key: _mention(rule) for key, rule in holding.items()}
    for key in [key for key, rule in holding.items() if rule.name_only and not in_task]:
        # The model has what its client loads, so saying so once is enough.
        if ledger.has_rule(key, "subject"):
            del names[key]
        else:
            ledger.rule_was_sent(key, "subject")
    for key, rule in list(due.items()):
        if not in_task and (_is_on_request(rule) or _points_to(rule, rules)):
            del due[key]
            if not ledger.has_rule(key, "subject"):
                names[key] = _mention(rule, _subject(rule.passage.text)) if _is_on_request(rule) else names[key]
                texts.described.append((piece_of(rule.passage), rule.why))
                ledger.rule_was_sent(key, "subject")

    sentence = "Rules that apply: {}".format
    for key, rule in due.items():
        # The nearest rule keeps at least half of the share, however many others there are to name.
        others = with_names(sentence, [name for each, name in names.items() if each != key], share.part(2))
        piece = fit(rule.passage, share.after(others))
        if piece and (piece.rest or piece.view) and ledger.has_rule(key, "cut"):
            names[key] = _mention(rule, "not yet sent whole: read it")
            continue
        if not piece or (piece.rest and count_tokens(piece.passage.text) < _MIN_RULE_TOKENS):
            break
        texts.sent.append((piece, rule.why))
        ledger.rule_was_sent(key, "cut" if piece.rest or piece.view else "whole")
        share = share.after(piece.text)
        del names[key]
    texts.lines += [with_names(sentence, list(names.values()), share), lapsed_line]
    return texts


def _is_on_request(rule: Rule) -> bool:
    longest = {"declared": None, "path": SHORT_RULE_TOKENS, "repository": TINY_RULE_TOKENS}[rule.reach]
    return longest is not None and not Budget(longest).fits(rule.passage.text)


def _points_to(rule: Rule, rules: Sequence[Rule]) -> bool:
    """Whether a file for the whole repository is one line that names another of the rules, as `GEMINI.md` often is."""
    lines = [line for line in rule.passage.text.split("\n") if line.strip() and not line.startswith("#")]
    others = (each.passage.locator.target for each in rules if each.passage.locator.base != rule.passage.locator.base)
    is_one_sentence = len(lines) == 1 and ". " not in lines[0].strip()
    return rule.reach == "repository" and is_one_sentence and any(other in lines[0] for other in others)


def _subject(text: str) -> str:
    """A rule file's size, and its first headings or else its first line."""
    headings = [each for each in _HEADING.findall(text) if not each.lower().endswith(".md")][:_SUBJECT_HEADINGS]
    subject = " / ".join(headings) or text.strip().partition("\n")[0]
    return f"about {round(len(text) / 40) * 10:,} tokens on: {clip(subject, _SUBJECT_LENGTH)}"


def _mention(rule: Rule, *remarks: str) -> str:
    remarks = (*remarks, *rule.passage.flags)
    return f"{rule.passage.versioned}" + (f" ({'; '.join(remarks)})" if remarks else "")
