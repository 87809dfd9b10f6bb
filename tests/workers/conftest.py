import pytest

from support.quick import lent_parsers  # noqa: F401
from support.workers import SCOPED_SHOP, Lead


@pytest.fixture
def lead(repo):
    return Lead(repo(SCOPED_SHOP), kind="question")
