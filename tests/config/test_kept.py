"""What a command keeps for the next one never outlives its grounds."""

import subprocess

from support.raw import command
from waypost.config.kept import read_kept, write_kept
from waypost.config.state import cache_dir


def test_a_value_holds_only_on_its_own_grounds_and_undamaged(tmp_path):
    write_kept(tmp_path, "sum", "today", {"a": [1]})
    assert (read_kept(tmp_path, "sum", "today"), read_kept(tmp_path, "sum", "later")) == ({"a": [1]}, None)
    [file] = cache_dir().glob("index/*/sum")
    whole = file.read_bytes()
    for length in range(len(whole)):
        file.write_bytes(whole[:length])
        assert read_kept(tmp_path, "sum", "today") is None


def test_a_config_is_validated_again_only_once_it_has_changed(repo):
    project = repo({"waypost.yaml": "deny: [a.py]\n", "a.py": "A = 1\n", "b.py": "B = 1\n"})
    assert project.cli("read", "a.py").returncode == 2
    program = command("read", "a.py", before="import sys; sys.modules['pydantic'] = None")
    assert "denies" in subprocess.run(program, cwd=project.root, capture_output=True, text=True, check=False).stderr
    project.write("waypost.yaml", "deny: [b.py]\n")
    assert [project.cli("read", each).returncode for each in ("a.py", "b.py")] == [0, 2]
