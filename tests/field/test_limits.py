"""docs/limits.md states the constants that the code uses, and each limit bites exactly where it is stated."""

import ast
import json
import re
from importlib import import_module
from pathlib import Path

import pytest

import waypost
from support.project import Project
from support.workers import Lead
from waypost import Draft, WaypostError
from waypost.config.loading import Configs
from waypost.workers.tokens import issue

TOP = Path(__file__).parents[2]
UNITS = {"KiB": 2**10, "MiB": 2**20}
FILES = {"a.py": "def refund():\n    return 1\n"}
# The constant behind each row of the page, below `waypost`.
CONSTANTS = {
    "File": "access.loading.MAX_FILE_BYTES",
    "File that is parsed": "index.builder.analysis.MAX_PARSED_CHARACTERS",
    "Time to parse a file": "index.builder.pool.FILE_SECONDS",
    "Keys in a data file's outline": "index.parsing.keys.MAX_KEYS",
    "Locator": "model.locator.MAX_LOCATOR_LENGTH",
    "Locators in one read": "calls.items.MAX_BATCH",
    "Locators in one freshness check": "replies.ledger.MAX_REMEMBERED",
    "Searches that a check without locators runs again": "calls.check_freshness.MAX_SEARCHES",
    "`budget`": "render.budget.MAX_BUDGET",
    "Files in one diff": "sources.changes.MAX_CHANGED_FILES",
    "Commits in `git:log`": "sources.history.MAX_LOG_ENTRIES",
    "Time for a git command": "access.git.DEFAULT_TIMEOUT",
    "Ranked query, or a task's goal": "model.modes.MAX_QUERY_LENGTH",
    "Part of a ranked query that is used": "search.ranked.query.MAX_CHARACTERS",
    "Query for `text`, `regex` or `files`": "search.exact.coverage.MAX_QUERY_LENGTH",
    "Name in a call-graph query": "search.graph.subjects._MAX_LENGTH",
    "`limit`": "model.modes.MAX_LIMIT",
    "`domain`": "model.modes.MAX_DOMAIN_LENGTH",
    "Items in `domain`, or in a worker's `scope`": "guide.domains.argument.MAX_TERMS",
    "Installed packages in `domain`": "guide.domains.argument.MAX_PACKAGES",
    "Glob": "model.globs.MAX_GLOB_LENGTH",
    "Patterns that a glob's braces give": "model.globs.MAX_EXPANSIONS",
    "`**` in a glob": "model.globs.MAX_DEEP_WILDCARDS",
    "Nesting in a regex": "model.patterns.MAX_DEPTH",
    "Repeats in a regex, spelled out": "model.patterns.MAX_UNROLLED",
    "Time for a regex on one file": "search.exact.matching.FILE_SECONDS",
    "Time for an exact search": "search.exact.scan.SEARCH_SECONDS",
    "Items in `sources`, `accept` or `non_goals`": "calls.start_task.MAX_ITEMS",
    "One such item": "calls.start_task.MAX_ITEM_LENGTH",
    "Notes in one call": "tasks.notes.MAX_NOTES",
    "A note's text or quote": "tasks.drafts.MAX_TEXT",
    "A note's `evidence`, `settles` or `touches`": "tasks.drafts.MAX_LISTED",
    "A worker's question": "calls.dispatch_worker.MAX_QUESTION_LENGTH",
    "A report's schema": "workers.schemas.MAX_SCHEMA_LENGTH",
    "A report": "calls.submit_report.MAX_REPORT_LENGTH",
    "Locators that a report cites": "calls.submit_report.MAX_CITATIONS",
    "Workers of one parent": "workers.limits.MAX_CHILDREN",
    "Levels of workers": "workers.limits.MAX_DEPTH",
    "Findings given to `waypost report`": "metrics.report.MAX_FINDINGS",
    "A token's life": "workers.tokens.MAX_DAYS",
    "Ended tasks that are kept": "tasks.store.retention.MAX_ENDED_TASKS",
    "Runs that are kept": "tasks.store.retention.MAX_RUNS",
    "Memories of one user": "tasks.store.retention.MAX_MEMORIES",
    "Config file": "config.loading.MAX_CONFIG_BYTES",
    "Nesting in a config": "config.syntax.MAX_DEPTH",
    "Values in a config, with aliases and braces spelled out": "config.syntax.MAX_VALUES",
    "Name in a config": "config.schema.MAX_NAME_LENGTH",
    "A risk's pattern": "config.schema.MAX_PATTERN_LENGTH",
    "An outside service's reply": "sources.outside.transport.MAX_REPLY_BYTES",
    "An outside item's text": "sources.outside.lookup.MAX_TEXT_LENGTH",
    "An HTML page": "sources.outside.services.web.MAX_HTML_BYTES",
    "Pages of one outside list": "sources.outside.service.MAX_PAGES",
    "Time for an outside reply": "sources.outside.transport.REPLY_SECONDS",
    "Body of an HTTP request": "serve.guard.MAX_BODY_BYTES",
    "Searches in one call": "calls.items.MAX_SEARCHES",
    "Text that one diff compares": "sources.changes.MAX_COMPARED_BYTES",
    "Time for the log or blame of a span": "sources.blame.FOLLOW_SECONDS",
    "Time for a `history` search": "search.history.HISTORY_SECONDS",
    "Names in an `impact` query": "impact.targets.MAX_ITEMS",
    "Time for an `impact` search": "impact.dependents.FOLLOW_SECONDS",
    "Calls in a path from A to B": "search.graph.paths.MAX_DEPTH",
    "Commits whose subjects help a ranking": "search.ranked.commits.MAX_COMMITS",
    "Code in a page or component that is parsed": "index.parsing.components.MAX_CODE_CHARACTERS",
    "Resources in one subscription": "serve.subscriptions.MAX_WATCHED",
}


def rows():
    """The page's rows by their first cell: the stated number, what happens past it, and the constant."""
    found, heading = {}, ""
    for line in (TOP / "docs/limits.md").read_text("utf-8").splitlines():
        if line.startswith("## "):
            heading = line.removeprefix("## ").removeprefix("Refused as ")
        elif row := re.fullmatch(r"\| (.+?) \| ([\d,]+) ?(\w*)[^|]* \|(?: (.+) \|)?", line):
            stated = int(row[2].replace(",", "")) * UNITS.get(row[3], 1)
            found[row[1]] = (stated, row[4] or heading, CONSTANTS[row[1]])
        else:
            assert not line.startswith("| ") or line.startswith("| What"), f"This row cannot be read: {line}"
    return found


def search(project, query="a", **options):
    return project.workspace.search(query, **options)


def task(project, **options):
    return project.workspace.start_task(**{"goal": "Look at a.py"} | options).task


def note(project, *drafts):
    return project.workspace.record_note(task(project), drafts)


def report(project, text):
    return project.workspace.submit_report(Lead(project).dispatch().token, text)


def report_citing(project, count):
    lead = Lead(project)
    worker = lead.dispatch()
    lead.read("a.py", by=worker)
    findings = [{"claim": "So", "evidence": ["a.py"]}] * count
    return lead.submit(worker, findings=findings)


def read_file_of(project, size):
    project.write("big.txt", (b"-" * 63 + b"\n") * (size // 64) + b"-" * (size % 64))
    try:
        return project.read("big.txt#L1")
    finally:
        (project.root / "big.txt").unlink()


def read_diff_of(project, count):
    for number in range(count):
        project.write(f"new/{number}.txt", "")
    return project.read("git:diff")


def dispatch_many(project, count):
    lead = Lead(project)
    return [lead.dispatch() for _ in range(count)]


def review_with(project, count):
    from waypost.calls.manage import report_on

    workspace = project.workspace
    return report_on(workspace.store, workspace.reader(), task(project), [f"a.py:{n + 1}" for n in range(count)])


def schema_of_length(length):
    return {"description": "x" * (length - len(json.dumps({"description": ""}, separators=(",", ":"))))}


def names(count):
    return [f"{number}.py" for number in range(count)]


# Each makes an input of size n.
ATTEMPTS = {
    "File": read_file_of,
    "Locator": lambda p, n: p.read("a.py#" + "x" * (n - 5)),
    "Locators in one read": lambda p, n: p.read(*names(n)),
    "Locators in one freshness check": lambda p, n: p.workspace.check_freshness([f"#{each}" for each in range(n)]),
    "`budget`": lambda p, n: p.read("a.py", budget=n),
    "Files in one diff": read_diff_of,
    "Ranked query, or a task's goal": lambda p, n: search(p, "a" * n),
    "Query for `text`, `regex` or `files`": lambda p, n: search(p, "a" * n, mode="text"),
    "Name in a call-graph query": lambda p, n: search(p, "a" * n, mode="callers"),
    "Names in an `impact` query": lambda p, n: search(p, " ".join(f"a{each}" for each in range(n)), mode="impact"),
    "`limit`": lambda p, n: search(p, limit=n),
    "`domain`": lambda p, n: search(p, domain="a.py" + "," * (n - 4)),
    "Items in `domain`, or in a worker's `scope`": lambda p, n: search(p, domain=",".join(["a.py"] * n)),
    "Glob": lambda p, n: search(p, "/*" + "a" * (n - 2), mode="files"),
    "Patterns that a glob's braces give": lambda p, n: search(p, "{,,,,,,,,,}" * 3 + "{,}" * (n > 1000), mode="files"),
    "`**` in a glob": lambda p, n: search(p, "**/a/" * n, mode="files"),
    "Nesting in a regex": lambda p, n: search(p, "(" * (n - 1) + "a" + ")" * (n - 1), mode="regex"),
    "Repeats in a regex, spelled out": lambda p, n: search(p, f"a{{{n}}}", mode="regex"),
    "Items in `sources`, `accept` or `non_goals`": lambda p, n: task(p, non_goals=names(n)),
    "One such item": lambda p, n: task(p, accept=["x" * n]),
    "Notes in one call": lambda p, n: note(p, *[Draft("inference", each) for each in names(n)]),
    "A note's text or quote": lambda p, n: note(p, Draft("inference", "x" * n)),
    "A note's `evidence`, `settles` or `touches`": lambda p, n: note(p, Draft("next", "So", touches=tuple(names(n)))),
    "A worker's question": lambda p, n: Lead(p).dispatch("x" * n),
    "A report's schema": lambda p, n: Lead(p).dispatch(schema=schema_of_length(n)),
    "A report": lambda p, n: report(p, "x" * n),
    "Locators that a report cites": report_citing,
    "Workers of one parent": dispatch_many,
    "Findings given to `waypost report`": review_with,
    "A token's life": lambda p, n: issue(p.workspace.store, "someone", "", None, [], n),
}
CONFIGS = {
    "Config file": lambda n: "#" * n,
    "Nesting in a config": lambda n: "sources: {plug: {x: " + "[" * (n - 4) + "a" + "]" * (n - 4) + "}}",
    "Values in a config, with aliases and braces spelled out": lambda n: "ignore: [" + "a," * n + "]",
    "Name in a config": lambda n: f"domains: {{{'a' * n}: {{paths: a.py}}}}",
    "A risk's pattern": lambda n: f"risks: {{data: {{patterns: {'a' * n}}}}}",
}


def failure(attempt, *arguments):
    try:
        attempt(*arguments)
    except WaypostError as error:
        return error
    return None


def test_the_page_states_each_constant_as_it_is():
    assert rows().keys() == CONSTANTS.keys()
    for label, (stated, _, constant) in rows().items():
        module, _, name = constant.rpartition(".")
        assert getattr(import_module(f"waypost.{module}"), name) == stated, label


def test_every_constant_that_a_refusal_names_is_on_the_page():
    listed = {(constant.rpartition(".")[2], stated) for stated, _, constant in rows().values()}
    package = Path(waypost.__file__).parent
    for file in package.rglob("*.py"):
        for call in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("TooLarge", "Oversized"):
                module = import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
                named = {each.id for each in ast.walk(call) if isinstance(each, ast.Name) and "MAX_" in each.id}
                assert {(name, getattr(module, name)) for name in named} <= listed, f"Add {file} to docs/limits.md"


@pytest.mark.parametrize(
    "label",
    [pytest.param(each, marks=pytest.mark.process) if each == "Files in one diff" else each for each in ATTEMPTS],
)
def test_input_at_a_limit_is_taken_and_input_past_it_is_refused_with_the_limit(repo, label):
    project, (limit, outcome, _) = repo(FILES), rows()[label]
    error = failure(ATTEMPTS[label], project, limit)
    assert error is None or f"`{error.code}`" != outcome, error
    error = failure(ATTEMPTS[label], project, limit + 1)
    assert error and f"`{error.code}`" == outcome
    assert re.search(rf"\b({limit}|{limit:,}|{limit >> 20} MiB)\b", error.message)


@pytest.mark.parametrize("label", CONFIGS)
def test_a_config_past_a_limit_is_reported_and_one_within_it_is_not(tmp_path, label):
    limit = rows()[label][0]
    # The keys around a list count as values too.
    within = limit - 5 * label.startswith("Values")
    for size in (within, limit + 1):
        project = Project(tmp_path / str(size), {"waypost.yaml": CONFIGS[label](size)}, git=False)
        assert bool(Configs(project.root).at().problems) == (size > limit)


def test_a_line_as_long_as_a_file_is_found_and_read_in_parts(repo):
    project = repo({"data.js": "var a = [" + "1," * 2_500_000 + "needle];"}, git=False)
    (hit,) = project.search("needle", mode="text").hits
    assert "needle" in hit.snippet
    first = project.read_one("data.js#L1")
    assert first.text.startswith("var a") and re.match(r"data.js#L1C\d+", first.rest)
    assert project.read_one(first.rest).text.lstrip(",").startswith("1,1,")
