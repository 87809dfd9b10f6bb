"""Finds the class behind a source's name: a module of `services`, or an installed plug-in."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from waypost.model.errors import Unavailable
from waypost.sources.outside.source import Source

ENTRY_POINTS = "waypost.sources"
_NETWORK = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR")


@cache
def built_in() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("services"))])))


def variables() -> list[str]:
    """What the built-in sources read from the environment, for a client that passes on only what is named."""
    return [*dict.fromkeys(each for name in built_in() for each in source_class(name).variables()), *_NETWORK]


@cache
def source_class(name: str) -> type[Source]:
    found = import_module(f"{__package__}.services.{name}").SOURCE if name in built_in() else _plug_in(name)
    if not (isinstance(found, type) and issubclass(found, Source)):
        raise Unavailable("That source's entry point is no subclass of waypost.Source. Ask the user to update it.")
    return found


def _plug_in(name: str) -> object:
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            return entry.load()
        except Exception as error:
            raise Unavailable(
                f"That source's plug-in failed to load ({type(error).__name__}). Ask the user to install it again."
            ) from None
    raise Unavailable("No plug-in provides that source. Ask the user to install it in Waypost's Python environment.")
