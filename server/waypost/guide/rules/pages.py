"""The resources that gather rules on one page: the constitution, and a risk."""

from collections.abc import Iterator, Sequence

from waypost.config.settings import RiskSpec
from waypost.guide.file_cache import FileCache, cached_by_stat
from waypost.guide.risks.built_in import BUILT_IN
from waypost.guide.rules.files import rule_files_of
from waypost.guide.rules.selection import Rule, Selection, of_file
from waypost.model.evidence import Passage
from waypost.model.locator import Locator, escape
from waypost.model.markdown import read_front_matter
from waypost.model.text import clip

# Enough to choose a rule by, and a bound on what a large collection of them costs.
MAX_ON_REQUEST = 20
MAX_DESCRIPTION = 160


def constitution_page(selection: Selection) -> Passage:
    """The constitution, or without one the rule files for the whole repository; then the rules to be asked for."""
    cache = selection.cache()
    files = [file for file in rule_files_of(cache, "") if file.has_text]
    global_files = (of_file(cache, file) for file in files if file.trigger.always)
    rules = selection.rules(selection.constitution(cache)) or selection.rules(global_files)
    parts = [*_texts(rules)] or ["There is no constitution. A team names one under `constitution` in waypost.yaml."]
    waiting = [
        f"{cache.locator(file.path)} {_description(cache, file.path)}".rstrip()
        for file in files
        if not (file.trigger.always or file.trigger.globs or file.importer) and selection.scope.allows(file.path)
    ]
    if waiting:
        more = [f"and {len(waiting) - MAX_ON_REQUEST} more"] if len(waiting) > MAX_ON_REQUEST else []
        parts.append("\n".join(["Rules and skills to read when they fit the work:", *waiting[:MAX_ON_REQUEST], *more]))
    return _page("constitution", parts)


def risk_page(selection: Selection, name: str, specs: Sequence[RiskSpec]) -> Passage:
    built_in = BUILT_IN.get(name)
    lines = [f"Risk {escape(name)}: {risk_summary(name, specs)}".rstrip(": ")]
    lines += (f"- {question}" for question in (built_in.questions if built_in else ()))
    if any(spec.approve for spec in specs):
        lines.append("A change that hits it needs the user's approval.")
    if not selection.scope.confined:
        for kind in ("paths", "patterns"):
            if triggers := [each for spec in specs for each in getattr(spec, kind)]:
                lines.append(f"The team's {kind}: {', '.join(triggers)}")
    entries = (entry for spec in specs for entry in spec.rules)
    rules = selection.rules(selection.declared(selection.cache(), entries, f"risk {escape(name)}"))
    return _page(f"risk/{escape(name)}", ["\n".join(lines), *_texts(rules)])


def risk_summary(name: str, specs: Sequence[RiskSpec]) -> str:
    return next((spec.summary for spec in specs if spec.summary), BUILT_IN[name].summary if name in BUILT_IN else "")


def _texts(rules: Sequence[Rule]) -> Iterator[str]:
    for rule in rules:
        passage = rule.passage
        heading = f"From {passage.versioned}" + (f" ({'; '.join(passage.flags)})" if passage.flags else "")
        yield f"{heading}: it does not hold." if rule.name_only else f"{heading}:\n{passage.text.rstrip()}"


def _page(name: str, parts: Sequence[str]) -> Passage:
    return Passage(Locator(f"//{name}", "waypost"), "\n\n".join(parts) + "\n", "rule", "rule", "P1")


@cached_by_stat
def _description(cache: FileCache, path: str) -> str:
    document = cache.read(path)
    if document is None:
        return ""
    front = read_front_matter(document.lines)
    opening = next((line for line in document.lines[front.end :] if line.strip()), "")
    return clip(front.text("description") or opening.strip("# "), MAX_DESCRIPTION)
