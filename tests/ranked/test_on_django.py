"""Ranked search on a large real repository."""

import pytest

import waypost
from waypost.render.tokens import count_tokens

pytestmark = pytest.mark.corpora

PHRASINGS = (
    "csrf origin check",
    "function that checks a CSRF origin",
    "where is the CSRF origin header checked",
    "how does Django verify the Origin header for CSRF protection",
    "validate request origin csrf",
    "CSRF trusted origins verification",
    "Where do we check that the origin of a request is allowed?",
    "Is the origin trusted for csrf",
    "cross-site request forgery origin checking",
)


def test_finding_and_reading_the_csrf_origin_check_costs_at_most_700_tokens(corpus):
    with waypost.Workspace(corpus("django-5.2.20")) as workspace:
        workspace.index()
        for words in PHRASINGS:
            found = workspace.search(words)
            assert "#CsrfViewMiddleware._origin_verified" in found.text, words
            read = workspace.read(["django/middleware/csrf.py#CsrfViewMiddleware._origin_verified"])
            assert count_tokens(found.text) + count_tokens(read.text) <= 700, words
