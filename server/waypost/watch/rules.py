"""Gives the rules for the paths that a conversation is about to edit, except those that it has."""

import os
from collections.abc import Sequence

from waypost.model.evidence import Passage
from waypost.model.locator import Locator
from waypost.render.budget import Budget
from waypost.replies.reader import Reader
from waypost.replies.rule_texts import MAX_RULE_TOKENS, rule_texts
from waypost.watch.records import Conversation, Records


def rules_before_edit(records: Records, conversation: Conversation, reader: Reader, paths: Sequence[str]) -> str:
    key, root = conversation.key, conversation.root
    files = (records.watched(key, root, path) for path in paths if reader.repos.main.gate.shows(path, reader.scope))
    passages = [Passage(Locator(file.path), file.text, "code", "source") for file in files if file]
    loaded, sent = records.marks(key, "loaded"), records.marks(key, "rule")
    due = [
        rule
        for rule in reader.rules_for(passages)
        if not rule.name_only
        and os.path.realpath(os.path.join(root, rule.passage.locator.path)) not in loaded
        and str(rule.passage.versioned) not in sent
        and not reader.ledger.has_rule(str(rule.passage.versioned), "whole")
    ]
    if not due:
        return ""
    texts = rule_texts(due, reader.ledger, Budget(MAX_RULE_TOKENS), in_task=True)
    for piece, _ in texts.sent:
        whole = next(each.passage for each in due if each.passage.locator.path == piece.passage.locator.path)
        records.mark(key, "rule", str((whole if piece.rest else piece.passage).versioned))
    opening = "Waypost: this repository's rules for the file that you are editing. Keep to them."
    return "\n".join(filter(None, (opening, *(piece.text for piece, _ in texts.sent), *texts.lines)))
