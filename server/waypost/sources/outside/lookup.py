"""Brings one item up to date, or falls back on its cached copy."""

import json
import time
from dataclasses import asdict, dataclass, replace

from waypost.access.masking import mask
from waypost.access.secrets import is_secret
from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.model.text import clip
from waypost.sources.outside import cache, failures
from waypost.sources.outside.failures import Missing, Oversized, Refused
from waypost.sources.outside.item import Item, Part
from waypost.sources.outside.source import Source

# Characters. No reader gets through more, and each read of a section lays the whole item out.
MAX_TEXT_LENGTH = 8 * 1024 * 1024
_LINE_LENGTH = 500
# Raise it when a source, a converter or the masking would give other text for the same revision.
FORMAT = 1


@dataclass(frozen=True)
class Found:
    item: Item
    doubt: str = ""
    """If the service did not confirm it: how old the copy is, and why."""


def key_of(source: Source, target: str) -> str:
    return json.dumps([FORMAT, asdict(source.settings), target], sort_keys=True)


def look_up(source: Source, target: str) -> Found:
    key = key_of(source, target)
    copy = cache.load(key)
    try:
        return Found(_current(source, target, key, copy))
    except NotFound as error:
        if isinstance(error, Missing) and copy and copy.signed_in and not source.site.token:
            raise Refused(f"{source.title} shows it only to those signed in. {source.site.credential_step}") from None
        cache.drop(key)
        raise
    except Refused:
        raise
    except Unavailable as error:
        return fall_back(copy, error)
    finally:
        source.service.close()


def fall_back(copy: cache.Copy | None, error: Unavailable) -> Found:
    if copy is None:
        raise error
    return Found(copy.item, f"cached copy from {failures.duration(cache.age(copy))} ago: {error.message}")


def _current(source: Source, target: str, key: str, copy: cache.Copy | None) -> Item:
    try:
        if copy:
            source.known, source.service.earlier = copy.item, copy.conditions
            if source.unchanged(target, copy.item):
                cache.confirm(key)
                return copy.item
        item = _cleaned(source.fetch(target))
    except WaypostError:
        raise
    except Exception as error:
        # A reply of another shape, or a plug-in's fault. The error's text could quote either, so it is dropped.
        raise failures.unreadable(source.site, f"a reply that could not be read ({type(error).__name__})") from None
    cache.save(key, cache.Copy(item, source.service.conditions, bool(source.site.token), time.time()))
    return item


def _cleaned(item: Item) -> Item:
    """The item as it may be stored and served: masked, with LF line ends, and without the text of secrets files."""
    if sum(len(each.text) for each in (*item.parts, *(item.comments or ()))) + len(item.body) > MAX_TEXT_LENGTH:
        raise Oversized(f"Its text is over {MAX_TEXT_LENGTH >> 20} MB. Ask the user for the part that matters.")
    return replace(
        item,
        id=_line(str(item.id)),
        revision=_line(str(item.revision)),
        title=_line(item.title),
        body=_text(item.body),
        facts=tuple(_line(each) for each in item.facts if each),
        parts=tuple(map(_cleaned_part, item.parts)),
        comments=None if item.comments is None else tuple(map(_cleaned_part, item.comments)),
        anchors={mask(name): _line(title) for name, title in item.anchors.items()},
        marks=dict(item.marks),
    )


def _cleaned_part(part: Part) -> Part:
    text = "" if any(map(is_secret, part.paths)) else _text(part.text)
    return Part(_line(part.name), _line(part.title), text, tuple(map(mask, part.paths)))


def _text(text: str) -> str:
    return mask(text.replace("\r\n", "\n").replace("\r", "\n")).strip("\n").rstrip()


def _line(text: str) -> str:
    return clip(" ".join(mask(text).split()), _LINE_LENGTH)
