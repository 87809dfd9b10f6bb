"""Locators, pasted URLs and mentions lead to one printed form, without any request."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost import WaypostError
from waypost.config.settings import SourceSpec
from waypost.model.locator import parse_locator
from waypost.sources.outside.addresses import address_of

SITE = "https://acme.atlassian.net"
SETTINGS = {
    "github": {},
    "gitlab": {"url": "https://git.example.com"},
    "jira": {"url": SITE},
    "confluence": {"url": SITE},
    "figma": {},
    "web": {"allow": ["https://docs.example.com/"]},
}
SOURCES = {name: SourceSpec(name, each.get("url", ""), each.get("allow", ())) for name, each in SETTINGS.items()}
SPELLINGS = {
    "github:Acme/Shop/42": "github:acme/shop#42",
    "`github:acme/shop#42#L3-9@0123ABCD`": "github:acme/shop#42#L3-9@0123abcd",
    "https://github.com/acme/shop/issues/42?x=1#issuecomment-5": "github:acme/shop#42#comment-5",
    "https://github.com/acme/shop/issues/42#issue-9042": "github:acme/shop#42",
    "https://github.com/acme/shop/pull/7/files#diff-abc": "github:acme/shop#7/diff",
    "https://github.com/acme/shop/pull/7/files#r8": "github:acme/shop#7#inline-8",
    "https://github.com/acme/shop/pull/7#pullrequestreview-5": "github:acme/shop#7#review-5",
    "https://github.com/acme/shop/pull/7/checks": "github:acme/shop#7/checks",
    "https://git.example.com/a/b/c/-/issues/4#note_9": "gitlab:a/b/c#4#comment-9",
    "https://git.example.com/a/b/-/work_items/4": "gitlab:a/b#4",
    "https://git.example.com/a/b/-/merge_requests/4/diffs": "gitlab:a/b!4/diff",
    "gitlab:a/b!4#12": "gitlab:a/b!4#12",
    "JIRA: pay-12": "jira:PAY-12",
    "jira:PAY-12#2": "jira:PAY-12#2",
    f"{SITE}/browse/PAY-12?focusedCommentId=3": "jira:PAY-12#comment-3",
    f"{SITE}/jira/software/projects/PAY/boards/1?selectedIssue=PAY-12": "jira:PAY-12",
    f"{SITE}/wiki/spaces/PAY/pages/7/Refund+PRD#Refund-window": "confluence:7#Refund-window",
    f"{SITE}/wiki/spaces/PAY/blog/2026/03/01/8/News": "confluence:blog/8",
    f"{SITE}/wiki/pages/viewpage.action?pageId=7&focusedCommentId=2": "confluence:7/comments#comment-2",
    f"{SITE}/wiki/x/aN9oDw": "confluence:258531176",
    f"{SITE}/wiki/display/PAY/Refund+PRD": "confluence:PAY/Refund%20PRD",
    "confluence:É/Title": "confluence:%C3%89/Title",
    "confluence:~a%2Fb/Title": "confluence:~a%2Fb/Title",
    "figma:KEY/1:2": "figma:KEY/1-2",
    "https://www.figma.com/file/KEY/Shop?node-id=1%3A2": "figma:KEY/1-2",
    "https://www.figma.com/design/KEY/branch/OTHER/Shop": "figma:OTHER",
    "<HTTPS://Docs.Example.com:443/a/./é?b=1#/route>": "https://docs.example.com/a/%C3%A9?b=1",
    "https://docs.example.com#42": "https://docs.example.com/#42",
    "https://other.atlassian.net/browse/PAY-12": "https://other.atlassian.net/browse/PAY-12",
    "https://gitlab.com/a/b/-/issues/4": "https://gitlab.com/a/b/-/issues/4",
}


def printed(text):
    return str(address_of(text, SOURCES).locator)


@pytest.mark.parametrize(("text", "expected"), SPELLINGS.items())
def test_each_spelling_has_one_printed_form_that_reads_back(text, expected):
    assert printed(text) == printed(expected) == expected
    assert parse_locator(expected) == address_of(expected, SOURCES).locator


@pytest.mark.parametrize(
    "text",
    ["github:acme/shop", "github:acme/..#1", "gitlab:a/../b#1", "jira:PAY-1/../x", "figma:a?b", "https://u:p@a.test/"],
)
def test_a_malformed_locator_gets_an_example(text):
    with pytest.raises(WaypostError, match="Write it as"):
        printed(text)


@given(st.sampled_from(sorted(SPELLINGS)), st.integers(7, 90), st.text("#@%/:?!~.L1aé \\[", max_size=6))
def test_a_mangled_locator_is_refused_or_prints_a_form_that_reads_back(text, cut, extra):
    text = text.strip("`<>")
    try:
        once = printed(text[: max(cut, text.index(":") + 1)] + extra)
    except WaypostError:
        return
    assert printed(once) == once


@pytest.mark.parametrize(
    ("goal", "branch", "expected"),
    [
        ("Do PAY-12 (UTF-8, SHA-256, top-10)", "main", ["jira:PAY-12"]),
        ("Tidy up", "feature/pay-12-step-2", ["jira:PAY-12"]),
        ("Fix #42\nTraceback:\n#1 0x7f in main", "7-crash", ["github:acme/shop#42", "github:acme/shop#7"]),
        ("Port other/lib#3", "issue-9", ["github:other/lib#3", "github:acme/shop#9"]),
        ("Colour #123abc in src/app.css#L4", "release/2026-03", []),
        ("Bump", "dependabot/pip/django-5.2.1", []),
        (f"Per [the PRD]({SITE}/wiki/spaces/P/pages/7/T), PAY-1.", "pay-1", ["confluence:7", "jira:PAY-1"]),
        ("Meet jira:PAY-12#acceptance-criteria.", "", ["jira:PAY-12#acceptance-criteria"]),
        ("See https://docs.example.com/a_(b), not https://example.org/PAY-1", "", ["https://docs.example.com/a_(b)"]),
        (" ".join(f"PAY-{n}" for n in range(1, 99)), "", [f"jira:PAY-{n}" for n in range(1, 6)]),
    ],
)
def test_references_are_found_in_a_goal_and_a_branch(shop, goal, branch, expected):
    project = shop(git=True, **{name: each for name, each in SETTINGS.items() if name != "gitlab"})
    project.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    assert project.workspace.outside.references(goal, branch) == expected


@pytest.mark.parametrize(
    "remote", ["https://oauth2:secret@git.example.com/a/b/c.git", "ssh://git@git.example.com:2222/a/b/c.git"]
)
def test_a_number_belongs_to_the_forge_that_hosts_the_repository(shop, remote):
    project = shop(git=True, github={}, gitlab=SETTINGS["gitlab"])
    project.git("remote", "add", "origin", remote)
    found = project.workspace.outside.references("Review !7 for #4 and a/b/d#5, not PAY-12")
    assert found == ["gitlab:a/b/d#5", "gitlab:a/b/c#4", "gitlab:a/b/c!7"]
