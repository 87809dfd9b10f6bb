"""A task in the shop, driven through the library."""

import pytest

from support.agent import Lead
from support.shop import SHOP


@pytest.fixture
def lead(repo):
    """`lead({"waypost.yaml": "..."}, kind="question")` has started a task in the shop with those files changed."""

    def start(files=None, *, git=True, **options):
        return Lead(repo(SHOP | (files or {}), git=git), **options)

    return start
