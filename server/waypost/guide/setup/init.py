"""Drafts a first waypost.yaml from what the repository shows."""

import json
import re
from collections.abc import Iterator, Sequence

from waypost.guide.domains.domain import Domain
from waypost.guide.domains.inference import has_own_source
from waypost.guide.domains.survey import Survey
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache, file_cache
from waypost.guide.maps.domain_rows import deserves_line, own_summary
from waypost.guide.maps.entry_points import entry_points
from waypost.guide.maps.rows import shortened
from waypost.guide.maps.summaries import borrowed_summary
from waypost.guide.setup.targets import just_targets, make_targets, package_scripts
from waypost.model.globs import literal
from waypost.model.locator import parse_locator

# A file that one reads at a sitting. Whatever it leaves out is still inferred.
MAX_DOMAINS = 16
_SUMMARY_LENGTH, _NAME_LENGTH = 100, 60
_CONSTITUTIONS = ("constitution.md", "CONSTITUTION.md", "docs/constitution.md")
# The file, what it must mention, and the command that this shows to run the tests. The first that holds wins.
_TEST_COMMANDS = (
    ("pyproject.toml", r"\[tool\.pytest", "pytest -q"),
    ("pytest.ini", "", "pytest -q"),
    ("setup.cfg", r"\[tool:pytest\]", "pytest -q"),
    ("tox.ini", r"\[pytest\]", "pytest -q"),
    ("go.mod", "", "go test ./..."),
    ("Cargo.toml", "", "cargo test"),
    ("pom.xml", "", "mvn test"),
    ("gradlew", "", "./gradlew test"),
    ("mix.exs", "", "mix test"),
    (".rspec", "", "bundle exec rspec"),
    ("phpunit.xml", "", "vendor/bin/phpunit"),
    ("phpunit.xml.dist", "", "vendor/bin/phpunit"),
)
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run"}
_PYTHON_LOCKS = {"uv.lock": "uv run ", "poetry.lock": "poetry run "}
# Each check, and the targets that usually stand for it.
_TARGETS = {"tests": ("test", "tests"), "lint": ("lint",)}

_HEAD = """\
# Waypost's guide to this repository. Every key is optional, and an edit applies at the next call.
# Check it with: waypost doctor
version: 1
"""
_DOMAINS = """\
# The parts that the map lists and a search can be narrowed to. Folders that none holds are still inferred.
# Give each a one-line summary, and `rules: [docs/contract.md]` for files that should come with a read there.
"""
_TAIL = """\
# ignore: ["fixtures/**"]      # not indexed, still readable
# deny: ["customer-data/**"]   # never served; secrets files such as .env never are anyway

# Built-in risks (permission, data, async, cache, provider, release) take your own triggers and rules:
# risks:
#   data: {paths: ["**/migrations/**"], rules: [docs/data.md], approve: true}
"""


def chosen_domains(survey: Survey) -> list[Domain]:
    """The heaviest inferred domains that hold source, in the order of their paths."""
    parts = survey.inferred
    wanted = [
        domain
        for domain, part in parts.items()
        if part.folder.weight
        and deserves_line(part, survey)
        and (not part.divided or has_own_source(part.folder, survey.tree))
        and part.folder.path.isprintable()
        and "\\" not in part.folder.path
        and len(domain.name) <= _NAME_LENGTH
    ]
    wanted.sort(key=lambda domain: -parts[domain].folder.weight)
    return sorted(wanted[:MAX_DOMAINS], key=lambda domain: parts[domain].folder.path.split("/"))


def name_for(survey: Survey, domain: Domain) -> str:
    """The domain's name in the draft. One for a folder's own files leaves the folder's name to the whole."""
    return f"{domain.name}-top" if domain.folder and survey.inferred[domain].divided else domain.name


def draft(survey: Survey) -> str:
    cache = file_cache(survey.repo)
    domains = chosen_domains(survey)
    entries = entry_points(cache, survey, survey.tree)
    lines = [line for domain in domains for line in _domain(cache, survey, domain, domains, entries)]
    example = '# domains:\n#   payments: {summary: Charges and refunds, paths: ["src/pay/**"]}\n'
    constitution = next(filter(survey.tree.has, _CONSTITUTIONS), None)
    checks = "".join(f"  {name}: {command}\n" for name, command in _checks(cache, survey).items())
    sections = (
        _HEAD,
        "# A short file of invariants that hold everywhere. AGENTS.md, CLAUDE.md and their like need no entry.\n"
        + (f"constitution: {constitution}\n" if constitution else "# constitution: constitution.md\n"),
        _DOMAINS + ("".join(f"{line}\n" for line in ["domains:", *lines]) if lines else example),
        "# What `waypost run` must have recorded before a change counts as done.\n"
        + (f"checks:\n{checks}" if checks else "# checks:\n#   tests: make test\n"),
        _TAIL,
    )
    return "\n".join(sections)


def _domain(
    cache: FileCache, survey: Survey, domain: Domain, chosen: Sequence[Domain], entries: list[str]
) -> Iterator[str]:
    part = survey.inferred[domain]
    folder = part.folder
    if part.divided:
        globs = [_glob(folder, "*"), "!" + _glob(folder, "*/*")]
    else:
        inner = (survey.inferred[each].folder for each in chosen if (each.folder or "").startswith(f"{folder.path}/"))
        globs = [_glob(folder, "**"), *("!" + _glob(each, "**") for each in inner)]
        # Tests mirror the source only where most domains have a namesake among them; elsewhere it is chance.
        if 2 * sum(bool(_tests_of(survey.tree, each.name)) for each in chosen) >= len(chosen):
            globs += [_glob(each, "**") for each in _tests_of(survey.tree, domain.name)]
    yield f"  {_scalar(name_for(survey, domain))}:"
    if summary := own_summary(cache, survey, folder) or borrowed_summary(cache, folder, survey.tree):
        yield f"    summary: {_scalar(shortened(summary, _SUMMARY_LENGTH))}"
    yield f"    paths: {json.dumps(globs, ensure_ascii=False)}"
    for entry in entries:
        above = parse_locator(entry).target.rpartition("/")[0]
        if above == folder.path or (not part.divided and above.startswith(f"{folder.path}/")):
            yield f"    entry: {json.dumps([entry], ensure_ascii=False)}"
            break


def _glob(folder: Folder, ending: str) -> str:
    glob = f"{literal(folder.path)}/{ending}".lstrip("/")
    # A leading slash anchors a glob that has no other, and keeps a folder's own ! from negating it.
    return glob if "/" in glob and not glob.startswith(("!", " ")) else f"/{glob}"


def _tests_of(root: Folder, name: str) -> list[Folder]:
    found = (root.find(f"{tests}/{name}") for tests in ("tests", "test", "spec"))
    return [folder for folder in found if folder and folder.bulk]


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d][\w ,.()'/…-]*(?<! )", text) and text.lower() not in ("null", "true", "false")
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _checks(cache: FileCache, survey: Survey) -> dict[str, str]:
    """The team's own targets come first, since they hold the options and environment that a bare tool lacks."""
    found: dict[str, str] = {}
    for program, targets in (("just", just_targets(cache)), ("make", make_targets(cache))):
        for check, names in _TARGETS.items():
            if targets and (name := next((each for each in names if each in targets.names), None)):
                found.setdefault(check, f"{program} {name}")
    if command := found.get("tests") or _test_command(cache, survey):
        found["tests"] = command
        runner, scripts = command.removesuffix(" test"), package_scripts(cache)
        if runner in ("npm", *_NODE_LOCKS.values()) and scripts and "lint" in scripts.names:
            found.setdefault("lint", f"{'npm run' if runner == 'npm' else runner} lint")
    return {check: found[check] for check in _TARGETS if check in found}


def _test_command(cache: FileCache, survey: Survey) -> str | None:
    def mentions(path: str, pattern: str) -> bool:
        document = cache.read(path)
        return document is not None and re.search(pattern, document.text) is not None

    for path, pattern, command in _TEST_COMMANDS:
        if mentions(path, pattern):
            runners = (runner for lock, runner in _PYTHON_LOCKS.items() if cache.is_file(lock))
            return next(runners, "") + command if command.startswith("pytest") else command
    # Beside another language's manifest, a package.json tests only the assets.
    only_node = not any(map(survey.tree.has, ("pyproject.toml", "setup.py", "Gemfile", "composer.json")))
    if only_node and mentions("package.json", r'"test":\s*"(?!echo )'):
        return next((runner for lock, runner in _NODE_LOCKS.items() if cache.is_file(lock)), "npm") + " test"
    return None
