"""`waypost init` and `waypost doctor` give one count of a repository's domains."""

import pytest

pytestmark = pytest.mark.process


def test_init_says_how_many_domains_it_leaves_inferred(repo):
    code = "".join(f"def step{number}(order):\n    return order\n" for number in range(40))
    project = repo(
        {"pay/refund.py": code, "ship/label.py": code, "docs/guide.md": "# Guide\n", "tests/test_a.py": code}
    )
    assert "with 2 of the repository's 4 domains; the rest stay inferred." in project.cli("init").stdout
    assert ", 4 domains (2 inferred), " in project.cli("doctor").stdout
