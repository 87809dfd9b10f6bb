"""Write a short waypost.yaml from what the repository shows."""

import argparse
import os

from waypost.cli.output import emit
from waypost.model.errors import Invalid, Unavailable
from waypost.model.scope import EVERYTHING
from waypost.model.text import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="print the file instead of writing it")


def run(args: argparse.Namespace) -> int:
    from waypost.config.settings import CONFIG_NAMES
    from waypost.guide.setup.init import chosen_domains, draft, name_for
    from waypost.workspace import Workspace

    with Workspace(args.root) as workspace:
        repo = workspace.repos.main
        existing = next((name for name in CONFIG_NAMES if os.path.lexists(repo.root / name)), None)
        if existing and not args.dry_run:
            raise Invalid(f"{existing} exists, and is left as it is. Edit it, or remove it to start again.")
        survey = workspace.domains.survey(repo, EVERYTHING)
        text, names = draft(survey), [name_for(survey, domain) for domain in chosen_domains(survey)]
    file = repo.root / CONFIG_NAMES[0]
    fields = {"path": str(file), "written": not args.dry_run, "domains": names, "text": text}
    if args.dry_run:
        emit(args, text.removesuffix("\n"), fields)
        return 0
    try:
        with file.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
    except OSError as error:
        raise Unavailable(f"{file.name} cannot be written ({error.strerror}). Use --dry-run to print it.") from None
    # Counted as `doctor` counts: what the new file leaves uncovered is inferred afresh.
    with Workspace(args.root) as workspace:
        total = len(workspace.domains.survey(workspace.repos.main, EVERYTHING).domains)
    counted = plural(len(names), "domain")
    if total > len(names):
        counted = f"{len(names)} of the repository's {plural(total, 'domain')}; the rest stay inferred"
    emit(args, f"Wrote {file} with {counted}. Edit it, then run: waypost doctor", fields)
    return 0
