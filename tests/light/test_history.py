import pytest

from support.project import reader_in
from waypost import WaypostError, Workspace
from waypost.model.scope import Scope
from waypost.sources import changes


@pytest.fixture
def project(repo):
    project = repo({"src/pay.py": "def refund():\n    return 1\n", "notes.txt": "one\n"})
    project.write("src/pay.py", "def refund():\n    return 2\n")
    project.commit("Double the refund\n\nBecause of the policy.")
    return project


def test_the_diff_holds_staged_unstaged_new_deleted_and_renamed_files(repo):
    project = repo({"a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n", "d.txt": "d\n", ".gitignore": "*.log\n"})
    project.write("a.txt", "A\n")
    project.git("add", "a.txt")
    project.git("mv", "d.txt", "e.txt")
    (project.root / "c.txt").unlink()
    for path, content in {"b.txt": "b\n", "new.txt": "n\n", "x.log": "x\n", "z.bin": b"\0\1"}.items():
        project.write(path, content)
    assert [row for row in project.read_one("git:diff").text.split("\n") if row.startswith("===")] == [
        "=== a.txt changed +1 -1",
        "=== c.txt deleted +0 -1",
        "=== d.txt renamed to e.txt",
        "=== e.txt renamed from d.txt",
        "=== new.txt added +1 -0",
        "=== z.bin differs (binary)",
    ]


def test_a_diff_goes_stale_on_a_second_edit(project):
    assert "no changes" in project.read("git:diff").text
    project.write("notes.txt", "two\n")
    locator = project.read_one("git:diff").locator
    project.write("notes.txt", "six\n")
    assert project.status(locator) == "changed"


def test_a_diff_since_a_branch_leaves_out_what_that_branch_did_meanwhile(project):
    project.git("switch", "-qc", "feature/x")
    project.git("switch", "-q", "main")
    project.write("theirs.txt", "theirs\n")
    project.commit()
    project.git("switch", "-q", "feature/x")
    project.write("notes.txt", "ours\n")
    project.commit()
    assert project.read_one("git:diff/main").text == "=== notes.txt changed +1 -1\n@@ -1,1 +1,1 @@\n-one\n+ours\n"


def test_a_long_diff_steps_down_to_its_files_and_can_be_read_by_file(project):
    for name in ("a", "b"):
        project.write(f"src/{name}.txt", f"{name} long line of text\n" * 300)
    assert project.read_one("git:diff").text == "src/a.txt added +300 -0\nsrc/b.txt added +300 -0"
    cut = project.read_one("git:diff?in=src/b.txt", budget=300)
    assert "+b long" in cut.text and project.read_one(cut.rest).text.startswith("+b long")


def test_the_log_follows_a_file_through_a_rename(project):
    project.git("mv", "src/pay.py", "src/money.py")
    project.commit("Rename")
    rows = project.read_one("git:log/src/money.py").text.splitlines()
    assert [row.split(" ", 3)[3] for row in rows] == ["Rename", "Double the refund", "Start"]
    assert project.read_one("git:log/notes.txt").text.count("\n") == 1


def test_a_commit_from_the_log_reads_as_its_message_and_diff(project):
    commit = project.read_one("git:log").text.split()[0]
    text = project.read_one(f"git:{commit}").text
    assert "Because of the policy." in text and "-    return 1\n+    return 2" in text


def test_an_old_file_has_symbols_and_is_only_reference(project):
    old = project.read_one("git:HEAD~1:src/pay.py#refund")
    assert (old.text, old.trust) == ("def refund():\n    return 1\n", "reference")
    assert project.status(old.locator) == "fresh"


def test_a_root_below_the_top_sees_only_its_own_history(project):
    project.write("notes.txt", "outside\n")
    project.commit("Outside only")
    project.write("notes.txt", "outside again\n")
    with Workspace(project.root / "src") as workspace:
        result = workspace.read(["git:log", "git:diff/HEAD~2", "git:HEAD:pay.py", "git:HEAD:../notes.txt"])
    assert "=== pay.py" in result.text and "utside" not in "".join(each.text for each in result.evidence)
    assert [each.code for each in result.errors] == ["denied"]


def test_a_repository_with_no_commits_has_a_diff_and_an_empty_log(repo):
    project = repo({"a.txt": "a\n"}, git=False)
    project.git("init", "-q")
    assert "+a" in project.read_one("git:diff").text
    assert project.read_one("git:log").text == ""


@pytest.mark.parametrize(
    ("locator", "code"),
    [
        ("git:diff/--output=x", "invalid"),
        ("git:HEAD^{/Double}", "invalid"),
        ("git:diff/nope", "not_found"),
        ("git:HEAD:nope.py", "not_found"),
        ("git:HEAD:src", "not_found"),
        ("git:log/nope.py", "not_found"),
        ("git:", "invalid"),
    ],
)
def test_a_bad_git_locator_is_refused(project, locator, code):
    with pytest.raises(WaypostError) as refusal:
        project.read(locator)
    assert refusal.value.code == code


def test_a_refusal_of_gits_does_not_say_where_the_checkout_lies(repo, tmp_path):
    project = repo({"a.txt": "a\n"}, git=False)
    project.write(".git", f"gitdir: {tmp_path.as_posix()}/elsewhere\n")
    (error,) = project.read("a.txt", "git:diff/main").errors
    assert "not a git repository" in error.message and tmp_path.name not in error.message


def headings(text):
    return [row for row in text.split("\n") if row.startswith(("===", "@@"))]


def test_a_hunk_names_its_symbols(repo):
    code = "class Pay:\n    def refund(self):\n        return {}\n" + "\n" * 6 + "{}"
    project = repo({"pay.py": code.format(1, "def gone():\n    pass\n")})
    project.write("pay.py", code.format(2, ""))
    assert [row.rpartition("@@ ")[2] for row in headings(project.read_one("git:diff").text)[1:]] == [
        "#Pay.refund",
        "#gone",
    ]


def test_a_diff_names_a_changed_secrets_file_and_counts_a_denied_one(repo):
    project = repo({".npmrc": "token=1\n", "hr/wages.txt": "1\n", "waypost.yaml": "deny: [hr/]\n"})
    project.git("switch", "-qc", "feature")
    for path in (".env", ".npmrc", "hr/wages.txt", "hr/.env"):
        project.write(path, "hunter2\n")
    project.commit()
    for locator in ("git:diff/main", "git:HEAD"):
        result = project.read(locator)
        assert headings(result.text) == [
            "=== .env added (a secrets file: text withheld)",
            "=== .npmrc changed (a secrets file: text withheld)",
            "=== 2 denied files changed",
        ]
        assert result.evidence[0].flags == ("the text of 4 secret or denied files is withheld",)
        assert "hunter2" not in repr(result) and "wages" not in repr(result)
    assert ".npmrc changed" in project.workspace.start_task("Review it", kind="review").text
    confined = reader_in(project, Scope(confined=True).narrow(["hr/**", ".env"]))
    assert confined.read("git:diff/main")[0].flags == ("no changes",)


def test_a_large_new_file_is_named_and_not_read(project, monkeypatch):
    project.write("data.csv", "1,2,3\n" * 200_000)
    project.write("notes.txt", "two\n")
    assert headings(project.read_one("git:diff").text)[:2] == [
        "=== data.csv added (too large to compare here)",
        "=== notes.txt changed +1 -1",
    ]
    monkeypatch.setattr(changes, "MAX_COMPARED_BYTES", 10)
    project.write("src/pay.py", "def refund():\n    return 3\n")
    assert headings(project.read_one("git:diff").text)[-1] == "=== src/pay.py changed (too large to compare here)"


@pytest.mark.parametrize("outer_is_git", [False, True])
def test_each_repository_in_the_root_has_its_own_diff_and_history(repo, outer_is_git):
    outer = repo({"notes.txt": "one\n"}, git=outer_is_git, name="all")
    api, web = (repo({"a.py": f"def {name}():\n    return 1\n"}, name=f"all/{name}") for name in ("api", "web"))
    api.write("a.py", "def api():\n    return 2\n")
    commit = api.commit("Answer two")
    api.write("new.py", "x = 1\n")
    web.write("a.py", "def web():\n    return 3\n")
    assert [row for row in headings(outer.read_one("git:diff").text) if row[0] == "="] == [
        "=== api/new.py added +1 -0",
        "=== web/a.py changed +1 -1",
    ]
    assert "api/" not in outer.read_one("git:diff?in=web").text
    assert "=== api/a.py changed" in outer.read_one("git:diff/HEAD~1?in=api").text
    for locator in ("git:log/api/a.py", "git:log/api", "git:blame/api/a.py#api", f"git:{commit[:8]}?in=api"):
        assert "Answer two" in outer.read_one(locator).text, locator
    assert outer.read_one("git:HEAD~1:api/a.py#api").text.endswith("return 1\n")
    assert [hit.path for hit in outer.search("return 2", mode="history").hits] == ["api/a.py"]
    if not outer_is_git:
        assert "Answer two api/" in outer.read_one("git:log").text
        assert "Answer two" in outer.read_one(f"git:{commit[:8]}").text
        assert outer.read_one("git:diff/HEAD~1").flags == ("1 repository without that revision left out",)
        assert outer.read("notes.txt", "git:HEAD").errors[0].code == "ambiguous"
    assert "=== web/a.py" in outer.workspace.start_task("Review it", kind="review").text


def test_a_submodules_edits_and_commits_are_in_the_diff(repo):
    project, library = repo({"a.txt": "a\n"}), repo({"b.txt": "b\n", "c.txt": "c\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "lib")
    project.commit()
    project.write("lib/b.txt", "B\n")
    project.git("-C", "lib", "commit", "-qam", "Capital")
    project.write("lib/c.txt", "C\n")
    assert [row for row in headings(project.read_one("git:diff").text) if row[0] == "="] == [
        "=== lib changed (submodule)",
        "=== lib/b.txt changed +1 -1",
        "=== lib/c.txt changed +1 -1",
    ]


def test_to_a_confined_caller_a_repository_outside_its_scope_does_not_exist(repo):
    outer = repo({}, git=False, name="all")
    for name in ("api", "vault"):
        repo({"a.py": "x = 1\n"}, name=f"all/{name}")
    reader = reader_in(outer, Scope(confined=True).narrow(["api/**"]))
    for locator in ("git:log/{}", "git:diff?in={}", "git:HEAD?in={}"):
        messages = set()
        for folder in ("vault", "never"):
            with pytest.raises(WaypostError) as refusal:
                reader.read(locator.format(folder))
            messages.add(refusal.value.message)
        assert len(messages) == 1, locator
    assert "=== api/a.py added" in reader.read("git:HEAD")[0].text


def test_lines_after_a_blame_are_the_files_and_after_a_log_still_its_rows(repo):
    project = repo({"a.py": "x = 1\ny = 1\n"})
    project.write("a.py", "x = 1\ny = 2\n")
    project.commit("Raise y")
    assert "Raise y" in project.read_one("git:blame/a.py#L2").text
    row = project.read_one("git:log/a.py#L2")
    assert "Start" in row.text and "Raise y" not in row.text and "?lines=" in row.flags[0]
