"""The rule files that teams already have. Each module here lists its `FORMATS`, and is found by being here."""

import importlib
import pkgutil
from functools import cache

from waypost.guide.rules.formats.format import Format


@cache
def all_formats() -> tuple[Format, ...]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return tuple(
        each for name in names for each in getattr(importlib.import_module(f"{__name__}.{name}"), "FORMATS", ())
    )
