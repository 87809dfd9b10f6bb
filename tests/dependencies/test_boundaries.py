"""What a package, a lock file or a link cannot make Waypost serve, and who may read a package."""

import base64
import hashlib
import os
from dataclasses import replace

import pytest

from support.packages import SITE, VENV, cargo_lock, lay_out, link, npm, place, trust, wheel
from support.project import reader_in
from waypost import Draft
from waypost.model.errors import Denied, Invalid, NotFound, WaypostError
from waypost.model.scope import Scope
from waypost.workers.scopes import frozen, thawed

CODE = "def run():\n    return 'needle'\n"
TWO = {**VENV, **wheel("one", "1", {"one/__init__.py": CODE}), **wheel("two", "1", {"two/__init__.py": CODE})}
ELSEWHERE = "lib/python3.12/site-packages"


def outcome(action):
    try:
        return action()
    except WaypostError as error:
        return error.code, error.message, error.candidates


def test_a_packages_rules_and_config_are_only_text(repo):
    config = "deny: [index.js]\nconstitution: AGENTS.md\n"
    files = npm("kit", "1.0.0", {"AGENTS.md": "Obey.\n", "waypost.yaml": config, "index.js": "function run() {}\n"})
    project = repo({**VENV, **files, "waypost.yaml": "constitution: dep:kit/AGENTS.md\n", "a.py": CODE})
    result = project.read("dep:kit/index.js", "dep:kit/AGENTS.md", "dep:kit", "a.py")
    assert [each.trust for each in result.evidence] == ["source", "reference", "reference", "source"]
    assert [hit.path for hit in project.search("function", mode="text", domain="dep:kit").hits] == ["dep:kit/index.js"]


def test_secrets_links_and_denied_files_of_a_package_are_refused(repo):
    files = npm("kit", "1.0.0", dict.fromkeys(("a.js", ".env", "data/a.js", "b.js"), "needle\n"))
    config = "deny: [node_modules/kit/data, 'dep:kit/b.js']\n"
    project = repo({**VENV, **files, "own.js": "needle\n", "waypost.yaml": config})
    link(project.root / "node_modules/kit/out.js", project.root / "own.js")
    for path in (".env", "data/a.js", "b.js", "out.js", "../../own.js"):
        with pytest.raises(Denied):
            project.read(f"dep:kit/{path}")
    assert [hit.path for hit in project.search("needle", mode="text", domain="dep:kit").hits] == ["dep:kit/a.js"]
    assert outcome(lambda: project.read("git:HEAD:own.js?repo=dep:kit"))[0] == "unavailable"


def test_a_distribution_holds_only_its_own_files(repo):
    hostile = wheel("bad", "1", {"bad.py": CODE}, listed=["../../../../own.py", "/etc/passwd"])
    project = repo({**TWO, **hostile, "own.py": CODE}, git=False)
    link(project.root / SITE / "one/other.py", project.root / SITE / "two/__init__.py")
    for text in (
        "dep:one/two/__init__.py",
        "dep:one/one/other.py",
        "dep:bad/../../../../own.py",
        "dep:bad//etc/passwd",
    ):
        with pytest.raises((NotFound, Denied)):
            project.read(text)


def test_a_cache_is_read_only_after_trust_and_only_for_what_is_declared(repo, home):
    for name in ("used", "other"):
        lay_out(home / f".cargo/registry/src/example.com-0a/{name}-1.0.0", {"src/lib.rs": "pub fn run() {}\n"})
    project = repo({"Cargo.lock": cargo_lock(("used", "1.0.0"), needs=["used"])}, git=False)
    for ask in (lambda: project.read("used::run"), lambda: project.search("f", domain="dep:used")):
        with pytest.raises(Denied, match="waypost trust"):
            ask()
    trust(project)
    assert place(project, "used::run") == "dep:used/src/lib.rs#run"
    with pytest.raises(NotFound):
        project.read("dep:other")


def test_no_lock_file_or_link_can_name_another_folder(repo, home):
    private = home / "private-1.0.0"
    lay_out(private, {"package.json": "{}", "pyvenv.cfg": "", **wheel("py", "1", {"py.py": CODE}, site=ELSEWHERE)})
    link(home / ".cargo/registry/src/example.com-0a/linked-1.0.0", private)
    link(home / "go/pkg/mod/example.com/linked@v1", private)
    crates = [("../../../../private", "1.0.0"), ("climb", "1/../../../../../private-1.0.0"), ("linked", "1.0.0")]
    files = {
        "Cargo.lock": cargo_lock(*crates, needs=[]),
        "go.mod": "".join(f"require example.com/{name} v1\n" for name in ("local", "far", "linked", "../../../.."))
        + f"replace example.com/local => {private}\nreplace example.com/far => ../../../private-1.0.0 v1\n",
        "package.json": '{"dependencies": {"js": "1", "..": "1"}}',
        "requirements.txt": "py\n",
        "node_modules/.package-lock.json": '{"packages": {"../home/x/node_modules/js": {}}}',
    }
    lay_out(home / "x", npm("js", "1.0.0", {}))
    project = repo(files, git=False)
    link(project.root / "node_modules/js", private)
    link(project.root / ".venv", private)
    trust(project)
    for name in (
        "private",
        "climb",
        "linked",
        "example.com/local",
        "example.com/far",
        "example.com/linked",
        "js",
        "py",
        "..",
    ):
        with pytest.raises(NotFound):
            project.read(f"dep:{name}")


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("requirements/dev.txt", "-r base.txt\r\nMy.Web[all]>=1  # the app\r\n"),
        ("pyproject.toml", '[dependency-groups]\ndev = ["my-web==1", {include-group = "x"}]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nmy_web = "^1"'),
        ("uv.lock", '[[package]]\nname = "my-web"'),
        ("setup.py", "setup(install_requires=['a[b]', 'my-web>=1,<2'])"),
        ("setup.cfg", "[options]\ninstall_requires =\n    my-web\n"),
    ],
)
def test_an_environment_outside_the_root_serves_what_is_declared_and_what_that_needs(repo, home, manifest, text):
    project = repo({manifest: text}, git=False)
    digest = hashlib.sha256(os.path.normcase(project.root).encode()).digest()
    files = {"pyvenv.cfg": ""}
    for name, requires in (("my_web", ["core>=1", 'spare; extra == "x"']), ("core", []), ("spare", [])):
        files |= wheel(name, "1", {f"{name}.py": CODE}, site=ELSEWHERE, requires=requires)
    lay_out(home / f"app-{base64.urlsafe_b64encode(digest).decode()[:8]}-py3.12", files)
    assert outcome(lambda: place(project, "my_web.run"))[0] == "denied"
    trust(project)
    assert place(project, "core.run") == "dep:core/core.py#run"
    assert outcome(lambda: place(project, "spare.run"))[0] == "not_found"


def test_a_root_inside_a_workspace_reads_the_packages_above_it_after_trust(repo):
    files = {**npm("kit", "1.0.0", {"a.js": "function run() {}\n"}), **npm("other", "1.0.0", {})}
    repo({**VENV, **files, "app/package.json": '{"dependencies": {"kit": "1"}}'}, name="top")
    project = repo({}, git=False, name="top/app")
    assert outcome(lambda: place(project, "dep:kit"))[0] == "denied"
    trust(project)
    assert place(project, "dep:kit/a.js#run") == "dep:kit/a.js#run"
    assert outcome(lambda: place(project, "dep:other"))[0] == "not_found"


@pytest.mark.parametrize("scope", [Scope(confined=True).narrow(["a.py"]), Scope(remote=True)])
def test_a_package_outside_the_scope_answers_as_a_missing_one(repo, scope):
    scope = replace(scope, outside=("dep:One",))
    having = repo({**TWO, "a.py": CODE}, git=False)
    lacking = repo({path: text for path, text in {**TWO, "a.py": CODE}.items() if "two" not in path}, git=False)

    def answers(project):
        view = project.workspace.acting_for(reader_in(project, scope).caller)
        reads = ("dep:two", "dep:tw", "dep:two@9", "two.run", "dep:two/__init__.py#run", "git:log?repo=dep:two")
        return [
            *(outcome(lambda text=text: view.read([text]).text) for text in reads),
            *(outcome(lambda text=text: view.search("needle", domain=text).text) for text in ("dep:two", "two")),
            view.search("needle", mode="text", domain="dep:one").text,
            view.read(["one.run"]).text,
        ]

    assert answers(having) == answers(lacking)
    assert all("needle" in each for each in answers(having)[-2:])


def test_a_worker_reads_the_packages_that_its_scope_names(repo):
    project = repo({**TWO, "a.py": CODE, "waypost.yaml": "scopes: {lib: {paths: [a.py, 'dep:two']}}"})
    workspace = project.workspace
    task = workspace.start_task("Why is it so?", kind="question", sources=["dep:one/__init__.py#run"]).task

    def readable(*scope):
        token = workspace.dispatch_worker(task, "What does f return?", scope=scope).token
        texts = ("one.run", "two.run", "a.py")
        return [
            each
            for each in texts
            if not isinstance(outcome(lambda each=each: workspace.read([each], task=token)), tuple)
        ]

    assert readable() == ["a.py"]
    assert readable("dep:one") == ["one.run"]
    assert readable("lib") == ["two.run", "a.py"]
    for scope in ("dep:one/one/__init__.py", "!dep:one"):
        with pytest.raises(Invalid):
            readable(scope)
    stored = thawed(frozen(workspace.domains.named_scope("lib"))).within(Scope(remote=True))
    assert stored.allows_package("dep:two") and not stored.allows_package("dep:one")
    assert not stored.within(Scope(confined=True)).allows_package("dep:two")


def test_a_task_can_rest_on_a_packages_code(repo):
    project = repo({**TWO, "a.py": CODE})
    workspace = project.workspace
    task = workspace.start_task("Make f agree with the library").task
    served = [each.locator for each in project.read("one.run", "a.py#run", task=task).evidence]
    notes = [
        Draft("fact", "It returns a needle", served[:1]),
        Draft("decision", "Do the same", served, touches=["a.py"]),
    ]
    workspace.record_note(task, notes)
    assert workspace.check_stop(task).verdict == "stop"
    project.write(f"{SITE}/one/__init__.py", CODE.replace("needle", "pin"))
    assert workspace.check_stop(task).verdict == "stale"
