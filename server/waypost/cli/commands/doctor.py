"""Check the config, the rules and the docs against the repository, and make a round trip to the server."""

import argparse

from waypost.cli.output import emit, showing_progress
from waypost.model.errors import WaypostError
from waypost.model.scope import EVERYTHING
from waypost.model.text import plural


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options of its own."""


def run(args: argparse.Namespace) -> int:
    from waypost.guide.setup.doctor import Diagnosis, examine
    from waypost.serve.roundtrip import round_trip
    from waypost.workspace import Workspace

    with Workspace(args.root) as workspace:
        # Whether a doc names symbols that are gone can only be told from a whole index.
        with showing_progress():
            workspace.index()
        repo = workspace.repos.main
        survey = workspace.domains.survey(repo, EVERYTHING)
        findings = examine(survey, workspace.reader().catalog)
        findings += [Diagnosis("rules", problem) for problem in workspace.rules.problems()]
        checked = [
            plural(len(survey.snapshot.config.files), "config file"),
            plural(len(survey.domains), "domain"),
            plural(len(workspace.rules.files(EVERYTHING)), "rule file"),
        ]
    try:
        trip = round_trip(repo.root)
        server = f"The server offered {plural(len(trip.tools), 'tool')} and a map of {trip.map_tokens} tokens."
    except WaypostError as error:
        trip, server = None, ""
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
        "server": trip and {"tools": list(trip.tools), "map_tokens": trip.map_tokens},
    }
    emit(args, "\n".join(lines), fields)
    return 1 if problems else 0
