"""The kinds of task: three that are built in, and the team's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from waypost.config.settings import Config, GoalSpec
from waypost.model.errors import NotFound

BUILT_IN = {
    spec.name: spec
    for spec in (
        GoalSpec("change", "Change the code, and show that it works", stages=("discover", "implement", "verify")),
        GoalSpec("question", "Answer a question from today's code, with citations", stages=("discover",)),
        GoalSpec("review", "Judge a change by its diff, the rules and the code around it", stages=("discover",)),
    )
}


@dataclass(frozen=True)
class Goal:
    name: str
    summary: str
    stages: tuple[str, ...]
    rules: tuple[str, ...]
    """As the config has them: `PATH[#SECTION]`, a folder or a glob."""
    procedure: str | None
    checks: tuple[tuple[str, str], ...]
    """Each check's name and exact command. A name that `checks` lacks has no command, so it can never pass."""
    review: bool
    check_paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a check that is needed only after an edit in certain files, their globs. `!` excludes."""
    scopes: Mapping[str, str] = field(default_factory=dict)
    """The name of the scope that a stage reads within."""


def goals_of(config: Config) -> list[Goal]:
    """All goals. The config adds to a built-in one of the same name; any other has a change's stages by default."""
    return [_goal(name, config) for name in {**BUILT_IN, **config.goals}]


def goal_named(kind: str, config: Config) -> Goal:
    names = list({**BUILT_IN, **config.goals})
    if kind not in names:
        nearest = get_close_matches(kind, names, n=len(names), cutoff=0)
        raise NotFound("No goal has that name. Pass one of these as kind, or omit it.", tuple(nearest))
    return _goal(kind, config)


def _goal(name: str, config: Config) -> Goal:
    own, built_in = config.goals.get(name, GoalSpec(name)), BUILT_IN.get(name)
    stages = own.stages or (built_in or BUILT_IN["change"]).stages
    # Checks are there to be passed, so a change that lists none has them all.
    checks = own.checks or (tuple(config.checks) if name == "change" else ())
    return Goal(
        name,
        own.summary or (built_in.summary if built_in else ""),
        stages,
        own.rules,
        own.procedure,
        tuple((check, config.checks.get(check, "")) for check in checks),
        own.review,
        config.check_paths,
        own.scopes,
    )
