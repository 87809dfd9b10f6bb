"""The roles that the config gives to files order a ranking and a list of callers."""

import pytest

PAY = "from lib import book\n\n\ndef pay_out():\n    book()\n"


@pytest.mark.parametrize(("query", "mode"), [("pay out", "ranked"), ("book", "callers")])
def test_a_file_that_the_config_calls_a_test_comes_after_source(repo, query, mode):
    project = repo({"lib.py": "def book(): ...\n", "qa/a.py": PAY, "tests/a.py": PAY + "a = 1\n"}, git=False)
    assert project.search(query, mode=mode).hits[0].path == "qa/a.py"
    project.write("waypost.yaml", "files: {test: [qa, '!tests']}")
    assert project.search(query, mode=mode).hits[0].path == "tests/a.py"
