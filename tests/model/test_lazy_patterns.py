"""A lazy pattern's fault would show only at its first use, so all are compiled here."""

import pkgutil
import re
from importlib import import_module

import waypost
from waypost.model.lazy_patterns import lazy_pattern


def test_a_lazy_pattern_matches_with_its_flags():
    assert lazy_pattern("a+", re.IGNORECASE).findall("Aa b a") == ["Aa", "a"]


def test_every_lazy_pattern_compiles():
    names = [each.name for each in pkgutil.walk_packages(waypost.__path__, "waypost.") if "__main__" not in each.name]
    values = [each for name in names for each in vars(import_module(name)).values()]
    lazy = [each for each in values if type(each) is type(lazy_pattern(""))]
    assert lazy and all(each.groups >= 0 for each in lazy)
