"""Works out a worker's or a connection's boundary, and stores it so that nothing can widen it later."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from waypost.guide.domains import Domains
from waypost.guide.domains.argument import MAX_TERMS, AnyOf, union
from waypost.model.errors import Denied, Invalid, NotFound, TooLarge, WaypostError
from waypost.model.globs import Globs, split_patterns
from waypost.model.locator import MAX_LOCATOR_LENGTH, PACKAGE, Locator, parse_locator, printed
from waypost.model.scope import Layer, Scope
from waypost.render.failure import explanation, subject
from waypost.replies.reader import Reader

_OWN_SCHEMES = ("run:", "stage:", "report:")


def narrowed(reader: Reader, items: Sequence[str]) -> Scope:
    """The union of the items, less those with a `!`, within the reader's scope. With no items, all of its paths."""
    if len(items) > MAX_TERMS or any(len(each) > MAX_LOCATOR_LENGTH for each in items):
        raise TooLarge(f"scope takes at most {MAX_TERMS} items of {MAX_LOCATOR_LENGTH} characters. Use a glob.")
    parent, included, excluded, outside = reader.scope, [], [], []
    for term in (term for item in items for term in ([item.strip()] if "://" in item else split_patterns(item))):
        try:
            if term.removeprefix("!").startswith(PACKAGE):
                outside.append(_package(reader, term))
            elif locator := _outside(reader, term):
                outside.append(locator)
            elif term.startswith("!"):
                name = term[1:].strip()
                named = _configured(reader, name)
                excluded.append(Layer(None, union([named])) if named else _layer(reader, term))
            else:
                named = _configured(reader, term)
                included.append(named or _layer(reader, term))
                outside += filter(parent.allows_package, reader.domains.named_scope(term).grants) if named else ()
        except WaypostError as error:
            raise type(error)(f"scope {subject(term)}: {explanation(error).removeprefix('domain ')}") from None
    layers = [Layer(union(included))] if included or (outside and not excluded) else []
    layers = [*parent.layers, *layers, *excluded]
    return replace(parent, layers=tuple(layers), confined=True, outside=tuple(outside), grants=())


def held_to(domains: Domains, name: str, pinned: Scope) -> Scope:
    """A configured scope as far as both today's config and the pinned one allow it. An edit keeps its tasks its own."""
    try:
        today = domains.named_scope(name)
    except NotFound:
        raise lost_scope() from None
    edited = (replace(each, provisional=True) for each in today.layers if each not in pinned.layers)
    return replace(pinned, layers=(*pinned.layers, *edited), grants=tuple(filter(today.allows_package, pinned.grants)))


def lost_scope() -> Denied:
    """The error for a scope that has left the config. It names nothing, since the config lies outside it."""
    return Denied(
        "This connection's scope is missing from waypost.yaml, or broken. Ask the user to run: waypost doctor"
    )


def frozen(scope: Scope) -> dict[str, Any]:
    """The scope as JSON. It holds patterns and no names, which could come to mean more."""
    layers = [_frozen_layer(each) for each in scope.layers]
    grants = {"grants": scope.grants} if scope.grants else {}
    return {"layers": layers, "confined": scope.confined, "outside": scope.outside, "remote": scope.remote, **grants}


def thawed(data: Mapping[str, Any]) -> Scope:
    layers = tuple(map(_thawed_layer, data["layers"]))
    return Scope(layers, data["confined"], tuple(data["outside"]), data["remote"], tuple(data.get("grants", ())))


def _package(reader: Reader, term: str) -> str:
    """The grant for an installed package, or with `dep:` alone for all of them."""
    if term == PACKAGE and reader.scope.allows_package(term):
        return term
    if term.startswith("!"):
        raise Invalid("a package is outside the scope unless it is named. Leave the item out.")
    place = reader.repos.main.dependencies.placed(parse_locator(term), reader.scope)
    if not place.package:
        raise Invalid("it is a member of this workspace. Name its folder:", (f"{printed(place.target)}/",))
    if place != Locator(".", repo=place.repo):
        raise Invalid("a scope takes a package whole. Name it as:", (place.repo,))
    return reader.repos.get(place.repo, reader.scope).name


def _outside(reader: Reader, term: str) -> str:
    located = term if term.startswith(_OWN_SCHEMES) else reader.resolvers.outside.locate(term, reader.scope)
    if not located:
        return ""
    locator = located.partition("@")[0] if isinstance(located, str) else str(located.bare())
    if not reader.scope.allows_outside(locator):
        raise Denied("it is not in your own scope, and a worker's can only be narrower.")
    return locator


def _configured(reader: Reader, name: str) -> Layer | None:
    """The configured scope of this name. To a confined parent, one that holds none of its files does not exist."""
    repos, parent = reader.repos, reader.scope
    if name not in repos.main.configs.at().scopes:
        return None
    try:
        scope = reader.domains.named_scope(name)
    except NotFound:
        if parent.confined:
            return None
        raise
    reaches = not parent.confined or any(repo.index.snapshot().select(scope.within(parent)) for repo in repos.all())
    return scope.layers[0] if reaches else None


def _layer(reader: Reader, term: str) -> Layer:
    return reader.domains.narrow(reader.scope, term).layers[-1]


def _frozen_layer(layer: Layer) -> list[Any]:
    return [None if layer.include is None else _frozen_globs(layer.include), _frozen_globs(layer.exclude)]


def _frozen_globs(globs: Globs) -> dict[str, Any]:
    any_of = {"any_of": [_frozen_layer(each) for each in globs.layers]} if isinstance(globs, AnyOf) else {}
    return {"patterns": globs.patterns, "fold_case": globs.fold_case, **any_of}


def _thawed_layer(data: Sequence[Any]) -> Layer:
    return Layer(None if data[0] is None else _thawed_globs(data[0]), _thawed_globs(data[1]))


def _thawed_globs(data: Mapping[str, Any]) -> Globs:
    if "any_of" in data:
        return AnyOf(tuple(data["patterns"]), data["fold_case"], tuple(map(_thawed_layer, data["any_of"])))
    return Globs(tuple(data["patterns"]), data["fold_case"])
