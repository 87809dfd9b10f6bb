"""A diff's impact names exactly the lines that it should have changed too."""
# ruff: noqa: E501 - a file of a repository reads best on one line

import pytest

# For each language: its files, with `{new}` where the new parameter goes and `{passed}` in the call that is updated;
# then the parameter and its argument. `other` holds a namesake whose calls are right as they are.
LANGUAGES = {
    "python": (
        {
            "shop/pay.py": "def charge(order{new}):\n    return order\n",
            "shop/done.py": "from shop.pay import charge\n\n\ndef done(o):\n    return charge(\n        o{passed}\n    )\n",
            "shop/late.py": "from shop import pay\n\n\ndef late(o):\n    return pay.charge(o)\n",
            "shop/alias.py": "from shop.pay import charge as bill\n\n\ndef aliased(o):\n    return bill(o)\n",
            "shop/other.py": "def charge(cell):\n    return cell\n\n\ndef other(c):\n    return charge(c)\n",
        },
        ", currency",
        ", 'EUR'",
    ),
    "typescript": (
        {
            "pay.ts": "export function charge(order: number{new}) {{\n  return order\n}}\n",
            "done.ts": "import {{ charge }} from './pay'\nexport function done() {{\n  return charge(1{passed})\n}}\n",
            "late.ts": "import * as pay from './pay'\nexport function late() {{\n  return pay.charge(1)\n}}\n",
            "alias.ts": "import {{ charge as bill }} from './pay'\nexport function aliased() {{\n  return bill(1)\n}}\n",
            "other.ts": "function charge(cell: number) {{}}\nexport function other() {{\n  charge(1)\n}}\n",
        },
        ", currency: string",
        ", 'EUR'",
    ),
    "go": (
        {
            "go.mod": "module example.com/shop\n",
            "pay/pay.go": "package pay\n\ntype Till struct{{}}\n\nfunc (t *Till) Charge(order int{new}) {{}}\n",
            "pay/done.go": "package pay\n\nfunc done(t *Till) {{\n\tt.Charge(1{passed})\n}}\n",
            "pay/late.go": "package pay\n\nfunc late(t *Till) {{\n\tt.Charge(1)\n}}\n",
            "web/alias.go": 'package web\n\nimport p "example.com/shop/pay"\n\nfunc aliased(t *p.Till) {{\n\tt.Charge(1)\n}}\n',
            "pay/other.go": "package pay\n\ntype Cell struct{{}}\n\nfunc (c Cell) Charge(n int) {{}}\n\n"
            "func other(c Cell) {{\n\tc.Charge(1)\n}}\n",
        },
        ", currency string",
        ', "EUR"',
    ),
    "java": (
        {
            "shop/Till.java": "package shop;\nclass Till {{\n  void charge(int order{new}) {{}}\n  void charge() {{}}\n"
            "  void aliased() {{\n    charge(1);\n  }}\n  void overload() {{\n    charge();\n  }}\n}}\n",
            "shop/Done.java": "package shop;\nclass Done {{\n  void done(Till t) {{\n    t.charge(1{passed});\n  }}\n}}\n",
            "shop/Late.java": "package shop;\nclass Late {{\n  void late(Till t) {{\n    t.charge(1);\n  }}\n}}\n",
            "shop/Cell.java": "package shop;\nclass Cell {{\n  void charge(int n) {{}}\n"
            "  void other(Cell c) {{\n    c.charge(1);\n  }}\n}}\n",
        },
        ", String currency",
        ', "EUR"',
    ),
    "rust": (
        {
            "src/pay.rs": "pub struct Till;\nimpl Till {{\n    pub fn charge(&self, order: u32{new}) {{}}\n}}\n",
            "src/done.rs": "use crate::pay::Till;\nfn done(t: &Till) {{\n    t.charge(1{passed});\n}}\n",
            "src/late.rs": "use crate::pay::Till;\nfn late(t: &Till) {{\n    t.charge(1);\n}}\n",
            "src/alias.rs": "use crate::pay::Till;\nfn aliased(t: &Till) {{\n    Till::charge(t, 1);\n}}\n",
            "src/other.rs": "struct Cell;\nimpl Cell {{\n    fn charge(&self, n: u32) {{}}\n}}\n"
            "fn other(c: &Cell) {{\n    c.charge(1);\n}}\n",
        },
        ", currency: &str",
        ', "EUR"',
    ),
}


def left_behind(project, query="git:diff"):
    """Each line that is said to be not updated, by its symbol or else its file, with the reason."""
    hits = project.search(query, mode="impact").hits
    return {(hit.symbol or hit.path).split(".")[-1]: hit.note for hit in hits if "not updated" in hit.note}


def edited(repo, before, after):
    project = repo(before)
    for path, text in after.items():
        project.write(path, text) if text else (project.root / path).unlink()
    return project


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_new_required_parameter_names_exactly_the_callers_that_lack_it(repo, language):
    files, parameter, argument = LANGUAGES[language]
    project = edited(
        repo,
        {path: text.format(new="", passed="") for path, text in files.items()},
        {path: text.format(new=parameter, passed=argument) for path, text in files.items()},
    )
    found = left_behind(project)
    assert found.keys() == {"late", "aliased"}
    assert all(note.startswith("not updated: ") for note in found.values())
    assert language == "java" or found["late"] == "not updated: lacks currency"


CALLS = """\
from pay import charge

def plain(o):
    charge(o)

def by_position(o):
    charge(o, True)

def by_keyword(o):
    charge(o, fast=True)

def spread(*a):
    charge(*a)
"""


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("order, fast=False, note=None", {}),
        ("item, fast=False", {}),
        ("order, quick=False", {"by_keyword": "its arguments no longer fit"}),
        ("order", dict.fromkeys(("by_position", "by_keyword"), "its arguments no longer fit")),
        (
            "order, till, fast=False",
            {
                "plain": "lacks till",
                "by_keyword": "lacks till",
                "by_position": "an argument now goes to till",
                "spread": "its arguments could not be checked",
            },
        ),
    ],
)
def test_only_a_signature_that_breaks_a_call_leaves_it_behind(repo, parameters, expected):
    code = "def charge({}):\n    pass\n"
    before = {"pay.py": code.format("order, fast=False"), "use.py": CALLS}
    found = left_behind(edited(repo, before, {"pay.py": code.format(parameters)}))
    assert {name: note.partition(": ")[2] for name, note in found.items()} == expected


def test_a_constructors_callers_and_a_methods_overrides_are_checked(repo):
    code = "class Till:\n    def __init__(self{0}):\n        pass\n\n    def open(self{0}):\n        pass\n"
    use = "from till import Till\n\nclass Safe(Till):\n    def open(self):\n        pass\n\ndef make():\n    Till()\n"
    project = edited(repo, {"till.py": code.format(""), "use.py": use}, {"till.py": code.format(", key")})
    assert left_behind(project) == {
        "make": "not updated: lacks key",
        "open": "not updated: it keeps the old parameters",
    }


def test_a_go_type_that_no_longer_implements_an_interface_is_named(repo):
    code = "package p\n\ntype Store interface {{\n\tPut(key string{})\n}}\n"
    disk = "package p\n\ntype Disk struct{}\n\nfunc (d Disk) Put(key string) {}\n"
    project = edited(repo, {"p.go": code.format(""), "disk.go": disk}, {"p.go": code.format(", ttl int")})
    assert left_behind(project) == {"Put": "not updated: it keeps the old parameters"}


def test_a_call_on_a_value_of_unknown_type_is_only_perhaps_left_behind(repo):
    code = "class Till:\n    def settle(self{}):\n        pass\n"
    before = {"till.py": code.format(""), "use.py": "def close(thing):\n    thing.settle()\n"}
    project = edited(repo, before, {"till.py": code.format(", day")})
    assert left_behind(project) == {"close": "perhaps not updated: lacks day; by name only"}
    assert "Found 0 lines not updated, and perhaps 1" in project.search("git:diff", mode="impact").summary


USERS = {
    "pay.py": "def charge():\n    pass\n\n\ndef keep():\n    pass\n",
    "use.py": "from pay import charge\n\n\ndef buy():\n    charge()\n",
    "cell.py": "def charge():\n    pass\n\n\ndef fill():\n    charge()\n",
}


@pytest.mark.parametrize("after", ["def keep():\n    pass\n", ""])
def test_what_still_uses_a_removed_function_is_named(repo, after):
    project = edited(repo, USERS, {"pay.py": after})
    assert left_behind(project) == dict.fromkeys(("py", "buy"), "not updated: charge was removed")
    (removed,) = (hit for hit in project.search("git:diff", mode="impact").hits if hit.group == "changed")
    assert removed.path == "pay.py" and project.read_one(removed.locator).text.startswith("def charge")


def test_a_function_that_moved_is_missed_only_where_its_old_file_no_longer_offers_it(repo):
    moved = {"new.py": "def charge():\n    return None\n", "pay.py": "def keep():\n    pass\n"}
    project = edited(repo, USERS, moved)
    assert left_behind(project) == dict.fromkeys(("py", "buy"), "not updated: charge was moved")
    project.write("pay.py", "from new import charge\n")
    assert left_behind(project) == {}


def test_a_file_that_is_renamed_within_its_package_leaves_nothing_behind(repo):
    till = "package p\n\ntype Till struct{}\n\nfunc Open() {}\n"
    before = {"till.go": till, "use.go": "package p\n\nvar one Till\n\nfunc use() {\n\tOpen()\n}\n"}
    project = edited(repo, before, {"till.go": "", "drawer.go": till})
    assert left_behind(project) == {}
    (project.root / "drawer.go").unlink()
    assert left_behind(project) == {"one": "not updated: Till was removed", "use": "not updated: Open was removed"}


def test_a_subclass_may_keep_its_own_constructor(repo):
    code = "class Till:\n    def __init__(self{}):\n        pass\n"
    safe = "from till import Till\n\nclass Safe(Till):\n    def __init__(self):\n        super().__init__({})\n"
    project = edited(repo, {"till.py": code.format(""), "safe.py": safe.format("")}, {"till.py": code.format(", key")})
    assert left_behind(project) == {"__init__": "not updated: lacks key"}
    project.write("safe.py", safe.format("1"))
    assert left_behind(project) == {}


def test_a_branch_or_a_commit_is_judged_as_the_worktree_is(repo):
    project = repo(USERS)
    project.git("switch", "-qc", "feature")
    project.write("pay.py", USERS["pay.py"].replace("charge()", "charge(card)"))
    project.commit()
    for query in ("git:diff/main", "git:diff/main..HEAD", "git:HEAD"):
        assert left_behind(project, query) == {"buy": "not updated: lacks card"}, query
    assert project.search("git:diff", mode="impact").summary == "No changes."


def test_a_broken_callers_own_test_is_named_and_a_method_of_that_name_is_no_caller(repo):
    files = {
        "helpers.py": "def extract(source):\n    return source\n",
        "info.py": "from helpers import extract\n\ndef read(archive):\n    archive.extract(1)\n    extract(2)\n",
        "tests/test_info.py": "def test_nothing():\n    assert run()\n",
    }
    project = repo(files)
    project.write("helpers.py", "def extract(source, kind):\n    return source\n")
    hits = project.search("git:diff", mode="impact").hits
    assert [(hit.path, hit.start_line) for hit in hits if "not updated" in hit.note] == [("info.py", 5)]
    assert [hit.note for hit in hits if hit.group == "test"] == ["named after info.py"]
