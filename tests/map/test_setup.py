"""`init` drafts a config that `doctor` passes, and `doctor` finds what has gone wrong with one."""

import json
import re
import shutil

import pytest

from support.project import Project
from support.quick import cli
from waypost.guide.setup.doctor import examine
from waypost.guide.setup.init import draft
from waypost.model.errors import Unavailable
from waypost.model.scope import EVERYTHING
from waypost.render.tokens import count_tokens
from waypost.serve.roundtrip import round_trip

SHOP = {
    "go.mod": "module example.com/shop",
    "main.go": "package main\nfunc main() {}\n",
    "pay/pay.go": '// Package pay charges cards: "all" of them #1.\npackage pay\nfunc Refund() {}\n',
    "cart/cart.go": "package cart\n",
    "data/people.csv": "x\n",
}


def survey(project):
    return project.workspace.domains.survey(project.workspace.repos.main, EVERYTHING)


def findings(project):
    return examine(survey(project), project.workspace.reader().catalog)


@pytest.mark.process
def test_init_then_doctor_pass_and_init_never_overwrites(repo):
    project = repo(SHOP)
    assert cli(project, "init", "--dry-run").stdout.startswith("# Waypost")
    assert not (project.root / "waypost.yaml").exists()
    assert json.loads(cli(project, "init", "--json").stdout)["domains"] == ["shop", "cart", "pay"]
    config = project.workspace.repos.main.configs.at()
    assert (config.domains["pay"].summary, config.checks) == (
        'charges cards: "all" of them #1',
        {"tests": "go test ./..."},
    )
    done = project.cli("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["problems"]) == (0, True, [])
    assert "read_locator" in report["server"]["tools"]
    project.write("waypost.yaml", "# mine")
    assert (cli(project, "init").returncode, (project.root / "waypost.yaml").read_text()) == (2, "# mine")


def test_a_draft_gives_each_domain_its_tests_where_they_mirror_the_source(repo):
    project = repo({f"{top}/{name}/a.py": "x = 1\n" for top in ("src", "tests") for name in ("pay", "cart")}, git=False)
    assert 'paths: ["src/pay/**", "tests/pay/**"]' in draft(survey(project))


@pytest.mark.process
def test_doctor_exits_with_1_and_names_every_problem(repo):
    done = repo({**SHOP, "waypost.yaml": "constitution: gone.md\nstpo: {}"}).cli("doctor")
    assert done.returncode == 1
    assert "Did you mean `stop`?" in done.stdout and "gone.md" in done.stdout
    assert "2 problems" in done.stdout and "The server offered" in done.stdout
    assert re.search(r"(\d+) domains? \(\1 inferred\)", done.stdout)


@pytest.mark.parametrize(
    "names",
    [[], ["null", "1.10", "on"], ["a b", "a,b", "[id]", "{x}", "!z", "#c", "*", "é: x", " d"], ["a/x", "b/x", "x"]],
)
def test_a_draft_is_sound_whatever_the_folders_are_called(repo, names):
    project = repo({f"{name}/a.py": "x = 1\n" for name in names}, git=False)
    project.write("waypost.yaml", draft(survey(project)))
    assert findings(project) == []
    assert sorted(len(paths) for paths in survey(project).declared.values()) == [1] * len(names)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "domains:\n  pay:\n    paths:\n    - pay/**\n    - crat/**",
            ":5: domains.pay.paths: `crat/**` matches no file. Did you mean cart/?",
        ),
        ("domains: {billing: {}}", ":1: domains.billing: it has no paths"),
        ("risks: {data: {paths: '*.sql'}}", "risks.data.paths: `*.sql` matches no file"),
        ("domains: {pay: {entry: 'pay/pay.go#Refunds'}}", "is dead. Did you mean #Refund?"),
        ("domains: {pay: {entry: pay/gone.go}}", "`pay/gone.go` is dead"),
        (
            "domains:\n  go: {paths: '*.go'}\n  pay: {}",
            ":3: domains.pay: it overlaps `go` in 1 file, such as pay/pay.go",
        ),
        ("goals: {fix: {checks: [tests]}}", "no check is called `tests`"),
        ("scopes: {s: {domains: [carts]}}", "no domain is called `carts`. Did you mean cart?"),
        ("scopes: {s: {}}", "it holds nothing"),
    ],
)
def test_doctor_finds(repo, config, message):
    [finding] = findings(repo({**SHOP, "waypost.yaml": config}, git=False))
    assert finding.is_problem
    assert message in finding.message


def test_what_depends_on_the_machine_is_only_a_note(repo):
    config = "deny: [data/**, dumps/**]\nignore: [cart/*.go]\nrepos: {billing: ../billing}"
    found = findings(repo({**SHOP, "waypost.yaml": config}))
    assert [(finding.kind, finding.is_problem) for finding in found] == [("glob", False), ("trust", False)]
    assert "dumps/**" in found[0].message


def test_a_packages_file_is_checked_from_its_own_folder(repo):
    files = {
        "waypost.yaml": "domains: {all: {paths: '**'}}",
        "pay/waypost.yaml": "domains: {x: {paths: [pay.go, main.go]}}",
    }
    [finding] = findings(repo({**SHOP, **files}))
    assert finding.message.startswith("pay/waypost.yaml:1: domains.x.paths: `main.go` matches no file")


@pytest.mark.process
def test_the_round_trip_runs_no_code_from_the_repository(repo, monkeypatch):
    project = repo({"waypost/__init__.py": "raise SystemExit(3)"})
    monkeypatch.chdir(project.root)
    assert "waypost/" in round_trip(project.root).map


@pytest.mark.process
def test_a_failed_round_trip_is_explained(tmp_path):
    with pytest.raises(Unavailable, match="round trip to the server failed"):
        round_trip(tmp_path / "absent")


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "landmark"),
    [
        ("django-5.2.20", "django/core/management/__init__.py#execute_from_command_line"),
        ("zod-4.3.6", "src/index.ts"),
        ("gin-1.8.1", "binding/"),
        ("commons-lang-3.12.0", "multi-threaded programming"),
    ],
)
def test_init_then_doctor_pass_on_real_repositories(corpus, tmp_path, name, landmark):
    project = Project(shutil.copytree(corpus(name), tmp_path / name, symlinks=True), {}, git=False)
    maps = [project.cli("map").stdout]
    assert cli(project, "init").returncode == 0
    maps.append(project.cli("map").stdout)
    assert all(landmark in text and count_tokens(text) <= 800 for text in maps)
    done = project.cli("doctor")
    assert done.returncode == 0, done.stdout
