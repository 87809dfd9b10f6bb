import pytest

from support.workers import SCOPED_SHOP, Lead


@pytest.fixture
def lead(repo):
    return Lead(repo(SCOPED_SHOP), kind="question")
