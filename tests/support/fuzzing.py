"""Strategies that the fuzz tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# For a test whose examples share one repository, each writing over the last.
in_one_repository = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


def jumbles(*pieces, most=12):
    """Texts made of a format's own pieces in any order, with a little of anything else between them."""
    known = st.sampled_from(pieces)
    return st.lists(st.one_of(known, known, known, st.text(max_size=2)), max_size=most).map("".join)


def documents(keys, leaves):
    """Values as JSON and YAML have them, with a format's own keys in right and wrong places."""
    scalars = st.sampled_from([*leaves, None, True, 0, -1, 1.5, ""])
    return st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=4),
        max_leaves=12,
    )
