"""Reading and searching the packages that a project has installed."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.packages import SITE, VENV, cargo_lock, lay_out, link, npm, place, trust, wheel
from waypost.model.errors import Ambiguous, NotFound
from waypost.model.locator import Locator, package_label, parse_locator
from waypost.model.scope import EVERYTHING
from waypost.model.symbols import Call, Import
from waypost.sources.dependencies.go import parse_go_mod
from waypost.sources.dependencies.imports import Imports

HTTP = "def dump(key):\n    return quote(key)\n\ndef quote(text):\n    return open(text).read()\n"
TOOLS = {"tools/__init__.py": "", "tools/http.py": HTTP, "tools/base.py": "class Base:\n    def route(self): ...\n"}
WEB = {
    "web/__init__.py": "from .app import App as App\nfrom .helpers import *\n",
    "web/app.py": "from tools.base import Base\nclass App(Base): ...\n",
    "web/helpers.py": "def flash(): ...\n",
}
PYTHON = {
    **VENV,
    **wheel("Py_Tools", "1.0", TOOLS),
    **wheel("web", "2.0", WEB),
    **wheel("one", "1", {"one.py": "def only(): ...\n"}),
    **wheel("cloud_store", "1", {"cloud/store/__init__.py": "class Bucket: ...\n"}),
    "app.py": "def quote(): ...\n",
}
DUMP = "dep:py-tools/tools/http.py#dump"


def callee(project, path, imports, full_name, receiver=""):
    finder = Imports(project.workspace.repos.main.dependencies, EVERYTHING)
    found = finder.callee(parse_locator(path), imports, Call("", 1, receiver), full_name)
    return found and str(found)


def test_a_python_name_reads_as_it_is_spelled(repo):
    project = repo(PYTHON, git=False)
    expected = {
        "tools.http.dump": DUMP,
        "dep:tools.http.dump": DUMP,
        "dep:Py_Tools/http.py#dump": DUMP,
        "dep:tools/tools/http.py::dump": DUMP,
        "dep:py-tools#dump": DUMP,
        "dep:py-tools@1.0/http.py:1-2": "dep:py-tools/tools/http.py#L1-2",
        "tools.http": "dep:py-tools/tools/http.py",
        "web.App": "dep:web/web/app.py#App",
        "dep:web/__init__.py#flash": "dep:web/web/helpers.py#flash",
        "web.App.route": "dep:py-tools/tools/base.py#Base.route",
        "one.only": "dep:one/one.py#only",
        "cloud.store.Bucket": "dep:cloud-store/cloud/store/__init__.py#Bucket",
        "quote": "app.py#quote",
    }
    assert {text: place(project, text) for text in expected} == expected


@pytest.mark.parametrize(
    ("text", "near"),
    [("dep:webb", "dep:web/"), ("dep:web@1.0", "dep:web@2.0/"), ("web.flsh", "dep:web/web/helpers.py#flash")],
)
def test_a_miss_offers_what_is_installed(repo, text, near):
    project = repo(PYTHON, git=False)
    with pytest.raises(NotFound) as raised:
        place(project, text)
    assert raised.value.candidates == (near,)
    assert place(project, near).startswith("dep:web/")


def test_every_mode_searches_a_package_and_only_when_it_is_named(repo):
    project = repo(PYTHON)
    for mode, query in [(each, "quote") for each in ("ranked", "text", "regex", "references", "callers", "trace")] + [
        ("callees", "dump"),
        ("files", "http"),
    ]:
        project.workspace.repos.get("dep:py-tools").index.build()
        found = project.search(query, mode=mode, domain="dep:tools")
        assert {hit.path for hit in found.hits} == {"dep:py-tools/tools/http.py"}, mode
        assert project.status(found.hits[0].locator) == project.status(found.query) == "fresh"
        assert "secret" not in found.text

    def paths(domain):
        return {hit.path for hit in project.search("def ", mode="text", domain=domain).hits}

    assert paths(None) == {"app.py"}
    assert paths("*.py,dep:tools/base.py") == paths("app.py,dep:tools,!http.py")
    assert paths("*.py,dep:tools/base.py") == {"app.py", "dep:py-tools/tools/base.py"}


def test_an_upgrade_changes_the_map_and_what_differs(repo):
    project = repo(PYTHON, git=False)
    served = project.read("dep:py-tools", DUMP, "tools.http.quote")
    assert "py-tools 1.0 (Python)" in served.text and "version 1.0" in served.text
    shutil.rmtree(project.root / SITE / "Py_Tools-1.0.dist-info")
    lay_out(project.root, wheel("py_tools", "1.1", {**TOOLS, "tools/http.py": HTTP.replace("quote(key)", "key")}))
    checks = [project.check(each.locator) for each in served.evidence]
    assert [each.status for each in checks] == ["changed", "changed", "fresh"]
    assert "+    return key" in checks[1].diff
    assert project.read_one(DUMP).observed_revision == "1.1"
    shutil.rmtree(project.root / SITE / "py_tools-1.1.dist-info")
    assert project.status(served.evidence[1].locator) == "gone"


def test_npm_packages_are_entered_as_node_enters_them(repo):
    built = {
        "dist/index.js": "export { make as create } from './make.js'\n",
        "dist/make.js": "export function make() {}\n",
    }
    exports = {".": {"types": "./index.d.ts", "import": "./dist/index.js"}, "./x/*": "./dist/*.js"}
    files = {
        **npm(
            "@acme/kit", "1.0.0", {**built, "index.d.ts": "export declare function create(): void\n"}, exports=exports
        ),
        **npm("old.js", "1.0.0", {"index.js": "module.exports = require('./lib')\n", "lib.js": "function go() {}\n"}),
    }
    project = repo({**VENV, **files, "package.json": "{}"}, git=False)
    make = "dep:@acme/kit/dist/make.js#make"
    assert place(project, "dep:@acme/kit#create") == make
    assert callee(project, "a.ts", [Import("@acme/kit", "create")], "@acme/kit.create") == make
    assert callee(project, "a.ts", [Import("@acme/kit/x/make", "make")], "@acme/kit/x/make.make") == make
    assert callee(project, "a.js", [Import("old.js", alias="old")], "old.js.go") == "dep:old.js/lib.js#go"


def test_built_code_ranks_where_a_package_has_no_other(repo):
    files = npm("kit", "1.0.0", {"dist/index.js": "export function escapeHtml() {}\n", "README.md": "Escape HTML\n"})
    project = repo({**VENV, **files})
    project.workspace.repos.get("dep:kit").index.build()
    assert project.search("escapeHtml", domain="dep:kit").hits[0].path == "dep:kit/dist/index.js"


def test_pnpms_links_lead_to_each_members_own_version(repo):
    store = "node_modules/.pnpm/{0}@{1}/node_modules/{0}".format
    files = {"apps/a/package.json": "{}", "libs/ui/package.json": '{"name": "ui"}', "libs/ui/a.js": "function b() {}\n"}
    for name, version in (("log", "1.0.0"), ("log", "2.0.0"), ("deep", "3.0.0")):
        files |= npm(name, version, {"index.js": "function f() {}\n"}, at=store(name, version))
    project = repo({**VENV, **files}, git=False)
    link(project.root / "apps/a/node_modules/log", project.root / store("log", "2.0.0"))
    link(project.root / "libs/ui/node_modules/log", project.root / store("log", "1.0.0"))
    link(project.root / "apps/a/node_modules/ui", project.root / "libs/ui")
    assert callee(project, "apps/a/x.js", [Import("log", "f")], "log.f") == "dep:log/index.js#f"
    assert callee(project, "libs/ui/x.js", [Import("log", "f")], "log.f") == "dep:log@1.0.0/index.js#f"
    assert project.read_one("dep:log@1.0.0/index.js#f").observed_revision == "1.0.0"
    assert place(project, "deep.f") == "dep:deep/index.js#f"
    assert place(project, "dep:ui/a.js#b") == "libs/ui/a.js#b"


def test_a_go_module_is_read_at_the_required_version(repo, home):
    code = "package y\ntype In struct{}\nfunc (i In) Do() {}\ntype Out struct { In }\nfunc New() int { return N }\n"
    for version in ("v2.0.0", "v2.1.0"):
        lay_out(home / f"go/pkg/mod/example.com/!big/y/v2@{version}", {"y.go": code.replace("N }", f"{version[3]} }}")})
    lay_out(home / "go/pkg/mod/example.com/fork@v1.0.0", {"sub/z.go": "package sub\nfunc Z() {}\n"})
    manifest = "module m\nrequire (\n\texample.com/Big/y/v2 v2.0.0 // indirect\n\texample.com/z v0.1.0\n)\n"
    project = repo({"go.mod": manifest + "replace example.com/z => example.com/fork v1.0.0\n"}, git=False)
    trust(project)
    served = project.read_one("dep:example.com/Big/y/v2/y.go#New")
    assert served.locator.startswith("dep:example.com+Big+y+v2/y.go#New@") and "return 0" in served.text
    assert place(project, "y.Out.Do") == "dep:example.com+Big+y+v2/y.go#In.Do"
    assert (
        callee(project, "m.go", [Import("example.com/z/sub")], "example.com/z/sub.Z") == "dep:example.com+z/sub/z.go#Z"
    )
    project.write("go.mod", manifest.replace("v2.0.0", "v2.1.0"))
    assert project.status(served.locator) == "changed"
    with pytest.raises(NotFound, match="go mod download"):
        project.read("dep:example.com/z")


def test_a_modules_last_name_hides_no_file_and_picks_no_namesake(repo, home):
    for owner in "ab":
        lay_out(home / f"go/pkg/mod/example.com/{owner}/errors@v1", {"e.go": "package errors\nfunc New() {}\n"})
    manifest = "require example.com/a/errors v1\nrequire example.com/b/errors v1\n"
    project = repo({"go.mod": manifest, "pkg/errors.go": "package pkg\n"}, git=False)
    with pytest.raises(NotFound) as missed:
        place(project, "errors.go")
    assert missed.value.candidates == ("pkg/errors.go",)
    trust(project)
    with pytest.raises(Ambiguous) as raised:
        place(project, "errors.New")
    assert raised.value.candidates == ("dep:example.com+a+errors/e.go#New", "dep:example.com+b+errors/e.go#New")


def test_a_crate_is_read_at_the_locked_version(repo, home):
    files = {
        "src/lib.rs": "mod de;\npub use crate::de::{parse, Value};\n",
        "src/de.rs": "pub struct Value;\npub fn parse() {}\n",
        "src/more.rs": "impl Value {\n    pub fn get(&self) {}\n}\n",
    }
    for version in ("0.8.0", "0.9.0", "1.0.0"):
        lay_out(home / f".cargo/registry/src/example.com-0a/my-json-{version}", files)
    lock = cargo_lock(("my-json", "0.8.0"), ("my-json", "0.9.0"), needs=["my-json 0.8.0"])
    manifest = '[package]\nname = "app"\n[dependencies]\njs = { package = "my-json" }\n'
    project = repo({"Cargo.toml": manifest, "Cargo.lock": lock, ".gitignore": "Cargo.lock"}, git=False)
    trust(project)
    assert project.read_one("my_json::parse").observed_revision == "0.8.0"
    assert project.read_one("dep:my-json@0.9.0#parse").locator.startswith("dep:my-json@0.9.0/src/de.rs#parse@")
    assert callee(project, "src/main.rs", [], "js.Value.get", "js.Value::") == "dep:my-json/src/more.rs#Value.get"
    with pytest.raises(NotFound):
        project.read("dep:my-json@1.0.0")


def test_a_crate_from_git_is_found_in_its_checkout(repo, home):
    crate = {"Cargo.toml": '[package]\nname = "zip"\n', "src/lib.rs": "pub fn pack() {}\n"}
    lay_out(home / ".cargo/git/checkouts/tools-0a/abcdef0/crates/zip", crate)
    source = f"git+https://example.com/a/tools.git?rev=1#{'abcdef01' * 5}"
    lock = f'[[package]]\nname = "zip"\nversion = "1.0.0"\nsource = "{source}"'
    project = repo({"Cargo.lock": lock}, git=False)
    trust(project)
    assert place(project, "zip::pack") == "dep:zip/src/lib.rs#pack"


def test_a_call_leads_into_a_package_only_through_an_import(repo):
    project = repo(PYTHON, git=False)
    assert callee(project, "app.py", [Import("tools.http")], "tools.http.dump") == DUMP
    assert callee(project, "dep:web/web/app.py", [Import("tools", "http")], "tools.http.dump") == DUMP
    assert callee(project, "app.py", [], "tools.http.dump", "tools.http") is None
    assert callee(project, "app.py", [Import("tools")], "tools.absent") is None
    assert callee(project, "app.py", [Import("os")], "os.getcwd") is None


def test_a_broken_lock_is_named(repo):
    with pytest.raises(NotFound) as raised:
        repo({"Cargo.lock": "<<<<<<< HEAD\n"}, git=False).read("dep:serde")
    assert raised.value.candidates == ("Cargo.lock",)


@given(
    st.sampled_from(["a", "a.b@1.0", "@s/a", "@s/a@12345678", "x.io/A/b"]),
    st.text("a/@#%+ é", max_size=6),
    st.text("a@"),
)
def test_a_printed_locator_in_a_package_parses_back(name, path, symbol):
    locator = Locator(path or ".", repo=package_label(name), name=symbol, version="0123abcd")
    assert parse_locator(str(locator)) == locator


@given(st.lists(st.sampled_from(["require", "replace", "(", ")", "\n", " ", "a.b/c", "/..", "v1", "=>", '"', "//"])))
def test_no_go_mod_requires_a_path_that_climbs(pieces):
    required = parse_go_mod("".join(pieces)).required
    assert not any(".." in name.split("/") or "/" in version for name, version in required.items())
