"""What waypost.yaml may say. The JSON Schema for editors is generated from these models."""

import json
import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import GenerateJsonSchema

from waypost.config.settings import Stop as StopDefaults
from waypost.model.errors import TooLarge, WaypostError
from waypost.model.globs import Globs, split_patterns
from waypost.model.patterns import required_literals

BUILT_IN_SOURCES = ("github", "gitlab", "jira", "confluence", "figma", "web")
MAX_NAME_LENGTH = 100
MAX_PATTERN_LENGTH = 1000

_STRINGS = {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]}
Text = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]


def _name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH or not name.isprintable() or "," in name or not re.match(r"[\w@.]", name):
        raise ValueError(
            f"a name starts with a letter or digit, has no comma, and has at most {MAX_NAME_LENGTH} characters"
        )
    return name


def _word(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError("this name goes into locators, so use at most 64 letters, digits, dots and dashes")
    return name


def _path(path: str) -> str:
    if not path.strip():
        raise ValueError("the path is empty")
    if "\0" in path:
        raise ValueError("a path cannot hold a NUL character")
    return re.sub(r"\\+", "/", path.strip())


def _glob(glob: str) -> str:
    glob = _path(glob)
    if ".." in glob.removeprefix("!").split("/"):
        raise ValueError("a glob cannot leave this file's folder. Move it to a config file further up")
    try:
        Globs.of([glob])
    except WaypostError as error:
        raise ValueError(error.message) from None
    return glob


def _denial(glob: str) -> str:
    if glob.startswith("!"):
        raise ValueError("deny has no exceptions. Write narrower globs instead of one with !")
    return glob


def _mapped(glob: str) -> str:
    if glob.startswith("!"):
        raise ValueError("write an ending, a name or a glob without !. Of two that match, the later wins")
    return glob


def _pattern(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"a pattern has at most {MAX_PATTERN_LENGTH} characters")
    try:
        required_literals(pattern)  # It refuses what would fill the memory while it compiles.
        regex.compile(pattern)
    except TooLarge as error:
        raise ValueError(error.message) from None
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return pattern


def _url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable() or " " in url:
        raise ValueError("write a whole URL, such as https://example.com/")
    if "@" in parts.netloc:
        raise ValueError("a URL must not hold credentials. Name an environment variable in token_env")
    return url


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", name):
        raise ValueError("write the name of an environment variable, such as JIRA_TOKEN, and never the token itself")
    return name


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _comma_separated(value: Any) -> Any:
    return split_patterns(value) if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_name)]
Word = Annotated[str, AfterValidator(_word)]
PathText = Annotated[str, AfterValidator(_path)]
Glob = Annotated[str, AfterValidator(_glob)]
Url = Annotated[str, AfterValidator(_url)]
GlobList = Annotated[list[Glob], BeforeValidator(_comma_separated), WithJsonSchema(_STRINGS)]
DenyList = Annotated[
    list[Annotated[Glob, AfterValidator(_denial)]], BeforeValidator(_comma_separated), WithJsonSchema(_STRINGS)
]
PathList = Annotated[list[PathText], BeforeValidator(_comma_separated), WithJsonSchema(_STRINGS)]
NameList = Annotated[list[Name], BeforeValidator(_comma_separated), WithJsonSchema(_STRINGS)]
PatternList = Annotated[
    list[Annotated[str, AfterValidator(_pattern)]], BeforeValidator(_one_or_many), WithJsonSchema(_STRINGS)
]
AllowList = Annotated[list[Text], BeforeValidator(_one_or_many), WithJsonSchema(_STRINGS)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: each for key, each in value.items() if each is not None or key not in cls.model_fields}
        return {} if value is None else value


class Domain(Section):
    summary: Text = Field("", description="One line for the map.")
    paths: GlobList = Field(
        [], description="Globs; ! excludes. By default the package's folder, or at the root any folder of this name."
    )
    rules: PathList = Field([], description="Files or sections that come with a read in this domain.")
    entry: PathList = Field([], description="Locators to start reading from.")


class Risk(Section):
    summary: Text = Field("", description="What to look out for.")
    paths: GlobList = Field([], description="Globs whose files hit this risk; ! excludes.")
    patterns: PatternList = Field([], description="Regular expressions whose matches hit this risk.")
    rules: PathList = Field([], description="Files or sections that come with a read that hits this risk.")
    approve: bool = Field(False, description="A change that hits this risk needs the user's word.")


class Goal(Section):
    summary: Text = Field("", description="What this kind of task is for.")
    rules: PathList = Field([], description="Files or sections that come at the start of such a task.")
    procedure: PathText = Field("", description="The team's fixed steps, served unabridged.")
    stages: NameList = Field([], description="The task's stages, such as discover, implement, verify.")
    checks: NameList = Field([], description="Names from `checks` that must have passed.")
    scopes: dict[Name, Name] = Field({}, description="For a stage, the name from `scopes` that it reads within.")
    review: bool = Field(False, description="The task needs an independent reviewer's verdict.")


class Check(Section):
    run: Annotated[str, AfterValidator(str.strip), Field(min_length=1)] = Field(description="The exact command.")
    paths: GlobList = Field([], description="It is needed only after an edit in these globs; ! excludes.")


def _check(given: object) -> object:
    return given if isinstance(given, dict) else {"run": given}


class Scope(Section):
    domains: NameList = Field([], description="Domains that are in the scope.")
    paths: GlobList = Field([], description="Further globs; ! excludes.")


class Stop(Section):
    tokens: int = Field(StopDefaults.tokens, ge=1, description="Tokens that one stage may read.")
    barren_reads: int = Field(StopDefaults.barren_reads, ge=1, description="Calls in a row that may serve nothing new.")
    extensions: int = Field(StopDefaults.extensions, ge=0, description="Extensions that a stage gets without the user.")
    require_task: bool = Field(StopDefaults.require_task, description="Refuse reads and searches that pass no task.")


class Source(Section):
    """An outside service. A plug-in source may have further keys of its own."""

    model_config = ConfigDict(extra="allow")

    url: Url = Field("", description="The service's base URL.")
    allow: AllowList = Field([], description="What may be read from it; for `web`, URL prefixes.")
    token_env: Annotated[str, AfterValidator(_variable)] = Field(
        "", description="The name of the environment variable that holds the credential."
    )


class Files(Section):
    """Overrules Waypost's guesses. A glob says that its files are so, and one with ! that they are not."""

    generated: GlobList = Field([], description="Written by a tool: searched exactly, but not ranked or mapped.")
    vendored: GlobList = Field([], description="Copied from another project: as generated, and its rules are not sent.")
    test: GlobList = Field([], description="Tests: ranked after source, and no built-in risk fires there.")
    doc: GlobList = Field([], description="Documentation: served as reference, and checked for age.")
    example: GlobList = Field([], description="Samples: ranked after source, and no built-in risk fires there.")
    outdated: GlobList = Field([], description="Superseded files: ranked last.")
    binary: GlobList = Field([], description="Not text: neither searched nor read.")
    secret: GlobList = Field([], description="Never served. A glob with ! needs `waypost trust`.")


class PackageFile(Section):
    """What a package may say about its own folder."""

    version: int = Field(1, ge=1, le=1, description="The version of this format.")
    ignore: GlobList = Field([], description="Globs that are not indexed, but can still be read.")
    deny: DenyList = Field([], description="Globs that are never served.")
    domains: dict[Name, Domain] = Field({}, description="The parts of the repository, by name.")
    risks: dict[Name, Risk] = Field(
        {}, description="Risk lenses. Built in: permission, data, async, cache, provider, release."
    )


class RootFile(PackageFile):
    """Waypost's configuration. Every key is optional."""

    model_config = ConfigDict(title="waypost.yaml")

    files: Files = Field(Files.model_construct(), description="What files are, where Waypost guesses wrong.")
    languages: dict[Annotated[Glob, AfterValidator(_mapped)], Annotated[Word, AfterValidator(str.lower)]] = Field(
        {}, description="The language of files, by ending (.module), name (Jenkinsfile) or glob."
    )
    constitution: PathText = Field("", description="A short file of global invariants.")
    goals: dict[Name, Goal] = Field({}, description="Kinds of task. Built in: change, question, review.")
    checks: dict[Name, Annotated[Check, BeforeValidator(_check, json_schema_input_type=str | Check)]] = Field(
        {}, description="Commands that `waypost run` must have recorded, by name."
    )
    scopes: dict[Name, Scope] = Field({}, description="Named boundaries for workers and connections.")
    stop: Stop = Field(Stop.model_construct(), description="When a task must stop reading.")
    freshness: Literal["precise", "strict"] = Field(
        "precise", description="Whether only changes to what a task relied on make it stale, or any change."
    )
    repos: dict[Word, PathText] = Field({}, description="Other repositories' folders. They need `waypost trust`.")
    sources: dict[Word, Source] = Field(
        {}, description=f"Outside services: {', '.join(BUILT_IN_SOURCES)}, or a plug-in's. They need `waypost trust`."
    )


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        """Leaves out empty defaults, which an editor would insert to no use."""
        return {key: value for key, value in super().default_schema(schema).items() if value not in ("", [], {})}


def json_schema() -> dict[str, Any]:
    schema = RootFile.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **schema}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
