"""Which stored texts count as naming a path that is denied today."""

import pytest

from waypost.model.scope import EVERYTHING
from waypost.tasks.redaction import Redactor

FILES = {"waypost.yaml": "deny: ['vault/**', '*.key', 'odd/a=b c.py']\n", "prod.key": "x", "app.py": ""}


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("See vault/rates.py.", True),
        ("(`vault/rates.py:12`)", True),
        ('  File "{root}/vault/rates.py", line 3', True),
        ("vault\\rates.py fails", True),
        ("./vault/rates.py#rate@0123abcd", True),
        ("git:HEAD~1:vault/rates.py", True),
        ("git:log/vault/rates.py", True),
        ("=== odd/a=b%20c.py changed +1 -0", True),
        ("It is in prod.key", True),
        ("repo:untrusted/a.py", True),
        ("self.key is unset in app.py", False),
        ("The vault is closed; see /usr/lib/x.py, ../y.py, a/\0.py or https://example.com/a", False),
        ("a/" * 5000, False),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_denied_path_is_recognised_however_it_is_written(repo, text, denied):
    project = repo(FILES, git=False)
    sight = Redactor(project.workspace.repos, EVERYTHING)
    assert sight.names_denied(text.replace("{root}", project.root.as_posix())) == denied
