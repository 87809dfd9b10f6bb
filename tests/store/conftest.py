"""A store that several checkouts share, of either kind."""

import pytest

from support.project import Project


@pytest.fixture(params=["file", pytest.param("postgres", marks=pytest.mark.postgres)])
def address(request, tmp_path):
    """The address of an empty store."""
    return str(tmp_path / "shared.db") if request.param == "file" else request.getfixturevalue("cluster").new_store()


@pytest.fixture
def clone(tmp_path):
    """`clone(project)` is another checkout of it, at another path, and so with its own index and cache."""
    made = []

    def make(project, *options):
        root = tmp_path / f"clone{len(made)}"
        project.git("clone", "-q", "--template=", *options, project.root.as_uri(), str(root))
        made.append(Project(root, {}, git=False))
        return made[-1]

    yield make
    for each in made:
        each.close()
