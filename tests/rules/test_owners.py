import pytest

from support.rules import problems
from waypost.guide.domains.owners import owners_of

GITHUB = """\
* @all
*.js @js # inline
/build/logs/ @logs
docs/* docs@example.com
apps/ @org/apps
/apps/github
/my\\ files/ @spaces
!never @x
/broken nobody
"""

GITLAB = """\
* @all
[Docs][2] @writers
docs/
a/b.md @deep
!docs/generated/
^[Database] @dba
*.sql
[DOCS]
README.md @readme # and @@maintainer
"""


def owners(project, path):
    return owners_of(project.workspace.repos.main, path)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("main.py", ("@all",)),
        ("src/a.js", ("@js",)),
        ("src/a.JS", ("@all",)),
        ("build/logs/x/a.js", ("@logs",)),
        ("x/build/logs/a", ("@all",)),
        ("docs/a.md", ("docs@example.com",)),
        ("docs/deep/a.md", ("@all",)),
        ("x/apps/a.py", ("@org/apps",)),
        ("x/apps", ("@all",)),
        ("apps/", ("@org/apps",)),
        ("apps/github/a.py", ()),
        ("my files/a", ("@spaces",)),
        ("broken", ("@all",)),
        (".", ("@all",)),
    ],
)
def test_on_github_the_last_matching_line_wins(repo, path, expected):
    assert owners(repo({".github/CODEOWNERS": GITHUB, "CODEOWNERS": "* @second\n"}, git=False), path) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("docs/a.sql", ("@all", "@writers", "@dba")),
        ("x/a/b.md", ("@all", "@deep")),
        ("docs/generated/README.md", ("@all",)),
        ("docs/README.md", ("@all", "@readme", "@@maintainer")),
    ],
)
def test_on_gitlab_the_sections_add_up(repo, path, expected):
    assert owners(repo({"CODEOWNERS": GITLAB}, git=False), path) == expected


def test_skipped_lines_are_reported(repo):
    found = problems(repo({".github/CODEOWNERS": GITHUB}))
    assert [problem.partition(":")[0] for problem in found] == [f".github/CODEOWNERS, line {n}" for n in (8, 9)]


def test_a_denied_file_names_no_owners(repo):
    assert owners(repo({"CODEOWNERS": "* @all\n", "waypost.yaml": "deny: [CODEOWNERS]\n"}), "a.py") == ()
