"""Approve what waypost.yaml asks to reach, and the reading of declared packages from your package caches."""

import argparse
import sys

from waypost.access.paths import find_root
from waypost.cli.output import emit
from waypost.config.loading import Configs
from waypost.config.trust import TrustEntry, approve, reaches, trusts_package_caches
from waypost.model.errors import Invalid

_PACKAGE_CACHES = (
    "  package caches: the packages that this project declares, where you keep them outside it "
    "(Go's module cache, Cargo's registry, a virtual environment, a pnpm store)"
)


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--yes", action="store_true", help="approve without asking")
    choice.add_argument("--remove", action="store_true", help="withdraw every approval for this repository")


def run(args: argparse.Namespace) -> int:
    root = find_root(args.root)
    config = Configs(root).at()
    if args.remove:
        approve(root, [])
        _report(args, "Every approval for this repository is withdrawn.", [], package_caches=False)
        return 0
    if config.problems:
        raise Invalid("The config has problems, so what it names is not certain. Mend them first.", config.problems)
    wanted, caches = reaches(root, config), trusts_package_caches(root)
    approved = [each for each in wanted if each.trusted]
    listing = "\n".join([*map(_described, wanted), _PACKAGE_CACHES])
    if approved == wanted and caches:
        text = f"Already trusted:\n{listing}"
    elif args.yes:
        text = f"Trusted, until these values change:\n{listing}"
    elif (answer := _ask(listing, wanted)).strip().lower() in ("y", "yes"):
        text = "Trusted, until these values change."
    elif approved == wanted:
        # The config lacks nothing, and scripts rely on the status that says so.
        approve(root, wanted)
        known = "Already trusted:" if wanted else "The config names no repos or sources to trust."
        lines = [known, *map(_described, wanted), "Package caches stay closed. To open them, answer y or pass --yes."]
        _report(args, "\n".join(lines), wanted, package_caches=False)
        return 0
    elif answer:
        _report(args, "Nothing new was trusted.", approved, package_caches=caches)
        return 1
    else:
        raise Invalid("There is no one to answer. Run it in a terminal, or pass --yes.")
    approve(root, wanted, package_caches=True)
    _report(args, text, wanted, package_caches=True)
    return 0


def _report(args: argparse.Namespace, text: str, trusted: list[TrustEntry], *, package_caches: bool) -> None:
    entries = [{"section": each.section, "name": each.name, "value": each.value} for each in trusted]
    emit(args, text, {"trusted": entries, "package_caches": package_caches})


def _described(reach: TrustEntry) -> str:
    # Escapes in a folder's name could otherwise redraw the line that the user is asked about.
    value = reach.value if reach.value.isprintable() else ascii(reach.value)
    remark = " (secrets files that match are served, with what looks like a credential masked)"
    return f"  {reach.section}.{reach.name}: {value}{remark if reach.section == 'files' else ''}"


def _ask(listing: str, wanted: list[TrustEntry]) -> str:
    """Returns the line that the user answers with, which is empty if there is no one."""
    warning = "Agents will be able to read these."
    if any(each.section == "sources" for each in wanted):
        warning += " A source is sent your credential: the one in its token_env, if named."
    question = f"Waypost asks to reach:\n{listing}\n{warning}\nTrust them? [y/N] "
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline() if sys.stdin else ""
