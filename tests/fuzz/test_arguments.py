"""Whatever a model passes as a locator or a domain gets an answer or a refusal in words, and never a secret."""

from contextlib import suppress

import pytest
from hypothesis import example, given

from support.fuzzing import in_one_repository, jumbles
from waypost import WaypostError

FILES = {
    "src/a.py": "class A:\n    def f(self):\n        return 1\n",
    "b.md": "# Title\n\nText\n",
    ".env": "HIDDEN=1\n",
    "private/c.py": "HIDDEN = 1\n",
    "waypost.yaml": "deny: [private]\ndomains: {pay: {paths: [src]}}\n",
}
PATHS = ("src", "a.py", "src/a.py", "b.md", ".env", "private/c.py", ".", "..", "/", "\\", "%2F", "%00", "\0", "\udcff")
SCHEMES = ("git:", "git:HEAD:", "git:diff", "git:log/", "repo:", "file://", "query:text/", "waypost://", "run:", "C:")
OUTSIDE = ("https://", "jira:", "github:a/b", "figma:", "confluence:")
MARKS = ("#L1", "-2", "C3", "A.f", "~1", "@0123abcd", "::", "?in=", "&from=", "domain/", *"#:1[` ²")


@pytest.fixture
def project(repo):
    made = repo(FILES)
    made.workspace.index()
    return made


@in_one_repository
@example(start="file://", path="", rest="[")
@given(start=jumbles(*SCHEMES, *OUTSIDE, most=1), path=jumbles(*PATHS, most=3), rest=jumbles(*MARKS, *PATHS, most=4))
def test_any_locator_is_refused_or_serves_what_its_printed_form_serves(project, start, path, rest):
    text = start + path + rest
    assert "HIDDEN" not in project.workspace.check_freshness([text]).text
    try:
        result = project.read(text)
    except WaypostError as error:
        assert "HIDDEN" not in error.message
    else:
        assert "HIDDEN" not in result.text
        assert project.status(result.evidence[0].locator) == "fresh"


@in_one_repository
@given(domain=jumbles(*PATHS, "pay", ",", "!", "*", "**", "{", "}", "[", "]", "repo:", " ", '"', most=6))
def test_any_domain_is_refused_or_narrows(project, domain):
    with suppress(WaypostError):
        found = project.workspace.search(".", mode="regex", domain=domain)
        assert {hit.path for hit in found.hits} <= {"src/a.py", "b.md", "waypost.yaml"}
