import json
import subprocess
import sys

FILES = {"pay.py": "def refund(amount):\n    return amount\n"}


def test_search_read_and_fresh_chain_through_json_and_exit_statuses(repo):
    project = repo(FILES)
    locator = json.loads(project.cli("search", "refund", "--json").stdout)["hits"][0]["locator"]
    assert json.loads(project.cli("--json", "read", locator).stdout)["evidence"][0]["text"] == FILES["pay.py"]
    assert project.cli("fresh", locator).returncode == 0
    project.write("pay.py", "def refund():\n    pass\n")
    stale = project.cli("fresh", locator)
    assert stale.returncode == 1 and "changed" in stale.stdout


def test_an_error_exits_with_2_and_has_a_code(repo):
    done = repo(FILES).cli("read", "nope.py", "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, "not_found")
    assert done.stderr.startswith("Failed (not_found)")


def test_a_query_can_be_piped_in_and_its_score_explained(repo):
    done = repo(FILES).cli("search", "-", "--explain", input="the refund amount\nis wrong")
    score, locator = done.stdout.splitlines()[-1].split()[:2]
    assert float(score) and locator.startswith("pay.py#refund@")


def test_index_says_what_it_skipped(repo):
    assert "Skipped, binary: 1 (a.png)" in repo(FILES | {"a.png": b"\0\1"}).cli("index").stdout


def test_a_search_imports_neither_the_sdk_nor_the_code_of_tasks_maps_or_outside_sources(repo):
    code = "import sys; from waypost.cli.main import main; main(['search', 'refund']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=repo(FILES).root, capture_output=True, text=True)
    unwanted = {"mcp", "waypost.tasks.view", "waypost.guide.maps", "waypost.sources.outside"}
    assert {"waypost.workspace", *unwanted} & set(done.stdout.split()) == {"waypost.workspace"}
