"""Approve the other repositories and outside sources that waypost.yaml names."""

import argparse
import sys

from waypost.access.paths import find_root
from waypost.cli.output import emit
from waypost.config.loading import Configs
from waypost.config.trust import TrustEntry, approve, reaches
from waypost.model.errors import Invalid


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--yes", action="store_true", help="approve without asking")
    choice.add_argument("--remove", action="store_true", help="withdraw every approval for this repository")


def run(args: argparse.Namespace) -> int:
    root = find_root(args.root)
    config = Configs(root).at()
    if args.remove:
        approve(root, [])
        emit(args, "This repository's repos and sources are no longer trusted.", {"trusted": []})
        return 0
    if config.problems:
        raise Invalid("The config has problems, so what it names is not certain. Mend them first.", config.problems)
    wanted = reaches(root, config)
    listing = "\n".join(map(_described, wanted))
    if all(each.trusted for each in wanted):
        text = f"Already trusted:\n{listing}" if wanted else "The config names no repos or sources to trust."
    elif args.yes or _agrees(listing):
        text = f"Trusted, until these values change:\n{listing}" if args.yes else "Trusted, until these values change."
    else:
        emit(args, "Nothing new was trusted.", {"trusted": [_fields(each) for each in wanted if each.trusted]})
        return 1
    approve(root, wanted)
    emit(args, text, {"trusted": [_fields(each) for each in wanted]})
    return 0


def _described(reach: TrustEntry) -> str:
    # Escapes in a folder's name could otherwise redraw the line that the user is asked about.
    value = reach.value if reach.value.isprintable() else ascii(reach.value)
    return f"  {reach.section}.{reach.name}: {value}"


def _fields(reach: TrustEntry) -> dict[str, str]:
    return {"section": reach.section, "name": reach.name, "value": reach.value}


def _agrees(listing: str) -> bool:
    warning = "Agents will be able to read these. A source is sent your credential: the one in its token_env, if named."
    print(f"waypost.yaml asks to reach:\n{listing}\n{warning}\nTrust them? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        raise Invalid("There is no one to answer. Run it in a terminal, or pass --yes.")
    return answer.strip().lower() in ("y", "yes")
