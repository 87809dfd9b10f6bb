"""Finds locators and browsers' URLs in text, and turns each into its source and its one printed form."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from waypost.access.git import Git
from waypost.config.settings import SourceSpec
from waypost.model.errors import Invalid, TooLarge, Unavailable, WaypostError
from waypost.model.locator import MAX_LOCATOR_LENGTH, VERSION_SUFFIX, Locator, escape, parse_locator
from waypost.sources.outside.source import Mentions, Source, built_in, source_class

WEB = "web"
URL_SCHEMES = ("https", "http")

_SCHEME = re.compile(r"\s*[`'\"<]?([A-Za-z][A-Za-z0-9+-]+):(?!:)")

# A goal names its requirement early; what follows is logs.
_SEARCHED_LENGTH = 20_000
_WRITTEN_OUT = re.compile(r"(?<![\w/.-])[a-z][a-z0-9+-]+:[^\s<>\"`|\]]+")
_REMOTE = re.compile(r"(?:(https?)://|\w+://)?(?:[^@/]*@)?([^:/]+)(:\d+(?=/))?[:/]+(.+?)(?:\.git)?/?")


@dataclass(frozen=True)
class Address:
    source: Source
    target: str
    """As the source spells it."""
    locator: Locator


def scheme_of(text: str) -> str:
    found = _SCHEME.match(text)
    return found[1].lower() if found else ""


def is_outside(scheme: str, configured: Mapping[str, SourceSpec]) -> bool:
    return scheme in URL_SCHEMES or (scheme != WEB and (scheme in built_in() or scheme in configured))


def address_of(text: str, configured: Mapping[str, SourceSpec]) -> Address:
    """Parses a locator or URL whose scheme `is_outside`. Nothing is asked of any service."""
    text = text.strip()
    if text[0] + text[-1] in ("``", "''", '""', "<>"):
        text = text[1:-1]
    if len(text) > MAX_LOCATOR_LENGTH:
        raise TooLarge(f"A locator is at most {MAX_LOCATOR_LENGTH} characters. Shorten the URL's query.")
    version = found[0] if (found := VERSION_SUFFIX.search(text)) else ""
    scheme, text = scheme_of(text), text.removesuffix(version)
    if scheme in URL_SCHEMES:
        source, rest = _claim(text, configured)
    else:
        source, rest = source_named(scheme, configured), text.partition(":")[2].strip()
    spelled = source.locate(rest)
    if not spelled:
        hint = f" Write it as {source.example}" if source.example else ""
        raise Invalid(f"That is no locator for {source.title}.{hint}")
    name = source.settings.name
    locator = parse_locator(f"{spelled}{version}" if name == WEB else f"{name}:{spelled}{version}")
    if name == WEB:
        return Address(source, locator.base, locator)
    return Address(source, locator.target, replace(locator, target=escape(locator.target, keep="#%:?~")))


def source_named(name: str, configured: Mapping[str, SourceSpec]) -> Source:
    return source_class(name)(configured.get(name) or SourceSpec(name))


def _claim(url: str, configured: Mapping[str, SourceSpec]) -> tuple[Source, str]:
    """Returns a URL's source, configured ones first. Others still get their URLs, so that the error names them."""
    web = source_named(WEB, configured)
    others = [] if web.reaches(url) else [name for name in built_in() if name not in configured]
    for source in loadable([*configured, *others], configured):
        if rest := source.from_url(url):
            return source, rest
    return web, url


def loadable(names: Iterable[str], configured: Mapping[str, SourceSpec]) -> Iterator[Source]:
    """Yields the named sources that load. A broken plug-in fails its own locators, and no others."""
    for name in names:
        with suppress(Unavailable):
            yield source_named(name, configured)


def candidates(goal: str, branch: str, git: Git, sources: Mapping[str, SourceSpec]) -> Iterator[str]:
    """What may be a locator, surest first: those written out, short references in the goal, those in the branch."""
    goal = goal[:_SEARCHED_LENGTH]
    for written in _WRITTEN_OUT.findall(goal):
        if is_outside(scheme_of(written), sources):
            yield _without_punctuation(written)
    remote = _remote(git)
    prose = re.sub(r"\S*://\S+", " ", goal)
    for mentions in (Mentions(prose, "", remote), Mentions("", branch, remote)):
        for source in loadable(sources, sources):
            yield from (f"{source.settings.name}:{each}" for each in source.mentioned(mentions))


def _without_punctuation(written: str) -> str:
    while written[-1] in ".,;:!?'*" or (written[-1] == ")" and written.count(")") > written.count("(")):
        written = written[:-1]
    return written


def _remote(git: Git) -> str:
    try:
        found = _REMOTE.fullmatch(git.run("remote", "get-url", "origin").decode(errors="replace").strip())
    except WaypostError:
        return ""
    if not found:
        return ""
    # An SSH port says nothing of the web server's.
    return f"{found[1] or 'https'}://{found[2]}{found[3] or '' if found[1] else ''}/{found[4]}"
