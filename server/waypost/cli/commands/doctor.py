"""Check the config, the rules and the docs against the repository, and try the server; or say how a file is classed."""

import argparse
from typing import TYPE_CHECKING

from waypost.cli.output import emit, showing_progress
from waypost.model.errors import WaypostError
from waypost.model.locator import printed
from waypost.model.scope import EVERYTHING
from waypost.model.text import plural

if TYPE_CHECKING:
    from concurrent.futures import Future

    from waypost.serve.roundtrip import Trip


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="say instead how this file or folder is classed, and why"
    )


def run(args: argparse.Namespace) -> int:
    return _check_repository(args) if args.path is None else _explain_path(args)


def _explain_path(args: argparse.Namespace) -> int:
    from waypost.guide.setup.explain import explain, path_inside
    from waypost.workspace import Workspace

    with Workspace(args.root) as workspace:
        found = explain(workspace.repos.main, path_inside(workspace.root, args.path))
    lines = [f"  {each.name}: {each.value} ({each.why})" for each in found.facts]
    advice = "To overrule a guess, set `files` or `languages` in waypost.yaml."
    fields = {"path": found.path, "facts": [each._asdict() for each in found.facts]}
    emit(
        args,
        "\n".join([f"{printed(found.path)}: {found.summary}", *lines, advice]),
        fields | {"summary": found.summary},
    )
    return 0


def _check_repository(args: argparse.Namespace) -> int:
    from concurrent.futures import ThreadPoolExecutor

    from waypost.access.paths import find_root
    from waypost.serve.roundtrip import round_trip

    # A server's start takes longer than all the checks, so it goes ahead even of their imports.
    with ThreadPoolExecutor(1) as beside:
        return _report(args, beside.submit(round_trip, find_root(args.root)))


def _report(args: argparse.Namespace, tried: "Future[Trip]") -> int:
    from waypost.guide.setup.doctor import Diagnosis, examine
    from waypost.index.files.inotify import unwatched
    from waypost.render.tokens import count_tokens
    from waypost.workspace import Workspace

    with unwatched(), Workspace(args.root) as workspace, showing_progress() as show:
        # Whether a doc names symbols that are gone can only be told from a whole index.
        workspace.index()
        repo = workspace.repos.main
        show("Checking the config")
        survey = workspace.domains.survey(repo, EVERYTHING)
        findings = examine(survey, workspace.reader().catalog)
        show("Checking the rules and docs")
        findings += [Diagnosis("rules", problem) for problem in workspace.rules.problems()]
        findings += [Diagnosis("store", problem) for problem in [workspace.store.problem()] if problem]
        inferred = sum(not each.declared for each in survey.domains)
        checked = [
            plural(len(survey.snapshot.config.files), "config file"),
            plural(len(survey.domains), "domain") + (f" ({inferred} inferred)" if inferred else ""),
            plural(len(workspace.rules.files(EVERYTHING)), "rule file"),
        ]
        show("Trying the server")
        count_tokens("")
        tried.exception()
    try:
        trip = tried.result()
        offered = {"tools": list(trip.tools), "map_tokens": count_tokens(trip.map)}
        server = f"The server offered {plural(len(trip.tools), 'tool')} and a map of {offered['map_tokens']} tokens."
    except WaypostError as error:
        offered, server = {}, ""
        findings.append(Diagnosis("server", error.message))

    problems = [finding for finding in findings if finding.is_problem]
    notes = [finding for finding in findings if not finding.is_problem]
    verdict = plural(len(problems), "problem") if problems else "No problems"
    lines = [
        *(f"problem: {finding.message}" for finding in problems),
        *(f"note: {finding.message}" for finding in notes),
        f"{verdict} in {', '.join(checked)}. {server}".strip(),
    ]
    fields = {
        "ok": not problems,
        "problems": [{"kind": finding.kind, "message": finding.message} for finding in problems],
        "notes": [{"kind": finding.kind, "message": finding.message} for finding in notes],
        "server": offered or None,
    }
    emit(args, "\n".join(lines), fields)
    return 1 if problems else 0
