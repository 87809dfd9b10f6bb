"""`init` proposes the team's own commands, and `doctor` finds a check whose target is missing."""

import pytest

from waypost.guide.file_cache import FileCache
from waypost.guide.setup.doctor import examine
from waypost.guide.setup.init import draft
from waypost.guide.setup.targets import misses
from waypost.model.scope import EVERYTHING

PYTEST = {"pyproject.toml": "[tool.pytest.ini_options]\n"}
MAKEFILE = "X := a:b\n.PHONY: test ghost\ntest lint: deps ## Run\n\techo fake: yes\n%.o: %.c\ninclude more.mk\n"
TARGETS = {
    "Makefile": MAKEFILE,
    "more.mk": "docs::\n\ttrue\ninclude more.mk\n",
    "open/Makefile": "%: common-%\n\ttrue\n",
    "unread/Makefile": "include $(TOP)/rules.mk\n",
    "justfile": "set shell := ['sh']\nalias t := unit\n@unit *args='':\n  true\n",
    "package.json": '{"scripts": {"test:unit": "vitest"}}',
    "tests/test_a.py": "",
}


def survey(project):
    return project.workspace.domains.survey(project.workspace.repos.main, EVERYTHING)


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({**PYTEST, "Makefile": MAKEFILE}, "  tests: make test\n  lint: make lint\n"),
        (
            {**PYTEST, "Makefile": ".PHONY: test\nlint:\n", "uv.lock": ""},
            "  tests: uv run pytest -q\n  lint: make lint\n",
        ),
        ({**PYTEST, "justfile": "test *args:\n  pytest\n"}, "  tests: just test\n"),
        ({"package.json": '{"scripts": {"test": "jest", "lint": "x"}}'}, "  tests: npm test\n  lint: npm run lint\n"),
        (PYTEST, "  tests: pytest -q\n"),
    ],
)
def test_a_draft_prefers_the_teams_targets_to_a_bare_tool(repo, files, checks):
    assert f"\nchecks:\n{checks}\n" in draft(survey(repo(files, git=False)))


def test_a_draft_borrows_a_summary_from_a_namesake_class_or_page(repo):
    files = {
        "src/policies/base.py": 'class A:\n """Not this."""\nclass BasePolicy(X):\n """Says who is "in" a plan."""\n',
        "src/gift_cards/a.py": "x = 1\n",
        "docs/gift-cards.md": "# Gift cards\n\nA card holds credit that never expires. More.\n",
        "src/mail/a.py": "x = 1\n",
    }
    text = draft(survey(repo(files, git=False)))
    assert '  policies:\n    summary: "Says who is \\"in\\" a plan"\n' in text
    assert "  gift_cards:\n    summary: A card holds credit that never expires\n" in text
    assert "  mail:\n    paths:" in text


def test_only_a_target_that_is_surely_missing_is_reported(repo):
    cache = FileCache(repo(TARGETS, git=False).workspace.repos.main)
    sound = (
        *("make", "make -j 4 test lint V=1", "make docs", "make -C . test", "make -C open any", "make -C unread any"),
        *("make -f other.mk any", "cd sub && make any", "make any || true", "make 'any", "just t", "just unit fast"),
        *("npm run test:unit", "npm run any --workspaces", "yarn any", "pytest -q tests/test_a.py::test_x", ""),
        *("pytest tests/*.py", "/usr/bin/env true", "go test ./...", "../tools/check"),
    )
    assert {command: found for command in sound if (found := list(misses(cache, command)))} == {}
    for command, said, is_certain in (
        ("make tset", "Makefile has no target `tset`. Did you mean `test`?", True),
        ("make lint && CI=1 make ghost", "no target `ghost`", True),
        ("make fake", "no target `fake`", True),
        ("make tests", "no target `tests`", True),
        ("make -C build test", "no Makefile", False),
        ("just shell", "no recipe `shell`", True),
        ("npm test", "no script `test`", True),
        ("uv run pytest -q tests/gone", "no `tests/gone`", False),
        ("./scripts/check.sh --all", "no `./scripts/check.sh`", False),
    ):
        assert [(said in each.message, each.is_certain) for each in misses(cache, command)] == [(True, is_certain)]


def test_doctor_names_the_line_of_a_check_without_a_target(repo):
    project = repo({**TARGETS, "waypost.yaml": "checks:\n  a: make test\n  b: {run: make typecheck}\n"}, git=False)
    [found] = examine(survey(project), project.workspace.reader().catalog)
    assert found.is_problem and "waypost.yaml:3" in found.message and "no target `typecheck`" in found.message
