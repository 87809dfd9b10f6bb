"""Chooses the clients that one run of `waypost install` is for, and gathers what they want written."""

import shutil
from collections.abc import Mapping

from waypost.cli.install.clients import client_names, setup_for
from waypost.cli.install.edits import Wanted, plan
from waypost.cli.install.setup import Setup, Target
from waypost.model.errors import WaypostError


def all_setups(target: Target) -> dict[str, Setup]:
    return {name: setup_for(name, target) for name in client_names()}


def is_on_machine(setup: Setup) -> bool:
    """Whether the client's program is on PATH, or it has left its folder. Nothing is started."""
    return any(shutil.which(sign) if isinstance(sign, str) else sign.is_dir() for sign in setup.signs)


def is_registered(setup: Setup) -> bool:
    """Whether the client's settings have Waypost's entry. One that cannot be read has none that works."""
    try:
        return plan(setup.edits[:1], remove=True)[0].action != "keep"
    except WaypostError:
        return False


def to_write(chosen: Mapping[str, Setup], *, instructions: bool) -> list[Wanted]:
    wanted: list[Wanted] = []
    for setup in chosen.values():
        wanted += setup.edits
        if instructions and setup.guidance:
            wanted += setup.guidance.wanted()
    return wanted


def to_remove(chosen: Mapping[str, Setup], target: Target, *, instructions: bool) -> list[Wanted]:
    """The clients' edits, but for a block or a skill that a client which stays reads too."""
    wanted: list[Wanted] = [edit for setup in chosen.values() for edit in setup.edits]
    guidances = [setup.guidance for setup in chosen.values() if setup.guidance and instructions]
    if not guidances:
        return wanted
    is_users = any(setup.user for setup in chosen.values())
    others = (setup for name, setup in all_setups(Target(is_users, target.given_root)).items() if name not in chosen)
    staying = (setup.guidance for setup in others if setup.guidance and is_registered(setup))
    shared = {each.path.resolve() for guidance in staying for each in guidance.wanted()}
    return wanted + [
        each for guidance in guidances for each in guidance.possible() if each.path.resolve() not in shared
    ]
