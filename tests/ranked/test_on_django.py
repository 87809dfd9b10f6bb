"""Ranked search on a large real repository."""

import pytest

import waypost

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


def test_the_csrf_origin_check_is_found_however_it_is_worded(corpus):
    with waypost.Workspace(corpus("django-5.2.20")) as workspace:
        workspace.index()
        for words in PHRASINGS:
            hits = workspace.search(words, limit=15).hits
            assert hits[0].path == "django/middleware/csrf.py", words
            assert "CsrfViewMiddleware._origin_verified" in {hit.symbol for hit in hits}, words


def test_a_goal_that_ends_in_a_chore_finds_the_source(corpus):
    with waypost.Workspace(corpus("django-5.2.20")) as workspace:
        workspace.index()
        for chore in ("Add tests.", "Update the docs."):
            hits = workspace.search(f"Make password reset tokens expire sooner. {chore}").hits
            assert hits[0].path == "django/contrib/auth/tokens.py", chore
