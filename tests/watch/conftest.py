from functools import partial

import pytest

from support.watched import FILES, Watched
from waypost import workspace


@pytest.fixture
def watched(repo, parsers, monkeypatch):
    """`watched(FILES)` is a conversation in a new repository."""
    monkeypatch.setattr(workspace, "Workspace", partial(workspace.Workspace, _parsers=parsers))
    return lambda more=None: Watched(repo(FILES | (more or {})))
