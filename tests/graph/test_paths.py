"""`trace` from one function to another, guesses in traces, and who implements a definition."""

import pytest

from waypost.model.errors import Invalid
from waypost.model.scope import EVERYTHING
from waypost.search.findings import Request
from waypost.search.graph import CallGraph, find_implementations, route_through
from waypost.search.graph.conditions import early_exits

SHOP = {
    "api.py": (
        "from pay import charge\n"
        "def handle(order):\n"
        "    if not order:\n"
        "        return None\n"
        "    if order.gift:\n"
        "        wrap(order)\n"
        "    for line in order.lines:\n"
        "        if line.price:\n"
        "            charge(line)\n"
        "    slowly(order)\n"
        "def slowly(order):\n"
        "    charge(order)\n"
    ),
    "pay.py": "import requests\ndef charge(line):\n    book(line)\ndef book(line):\n    requests.post('/')\n",
}
STORES = {
    "go.mod": "module shop\n",
    "store.go": (
        "package shop\n"
        "type Store interface {\n\tPut(key string)\n}\n"
        "type Disk struct{}\n"
        "func (d Disk) Put(key string) {\n\tflush()\n}\n"
        "type Golf struct{}\n"
        "func (g Golf) Put(a, b int) {\n\tsink()\n}\n"
        "func flush() {}\nfunc sink() {}\n"
        'func Save(s Store) {\n\ts.Put("a")\n}\n'
    ),
}


def steps(result):
    return [(hit.symbol, hit.start_line) for hit in result.hits]


def test_a_path_is_the_shortest_and_has_each_call_with_its_conditions(repo):
    project = repo(SHOP, git=False)
    for query in ("handle -> book", "handle->book", "api.py#handle → pay.py#book", "handle() => pay.book"):
        result = project.search(query, mode="trace")
        assert steps(result) == [("handle", 9), ("charge", 3)]

    assert result.hits[0].snippet.split("\n") == [
        "if not order: … return",
        "for line in order.lines:",
        "if line.price:",
        "charge(line)",
    ]
    assert "8: if line.price:" in result.text and "order.gift" not in result.text
    assert steps(project.search("slowly -> requests.post", mode="trace")) == [
        ("slowly", 12),
        ("charge", 3),
        ("book", 5),
    ]
    assert project.status(result.query) == "fresh"


def test_all_shortest_paths_are_told_and_what_they_share_only_once(repo):
    source = (
        "def a():\n    b()\n    c()\ndef b():\n    d()\ndef c():\n    d()\n    a()\ndef d():\n    e()\ndef e(): pass\n"
    )
    result = repo({"a.py": source}, git=False).search("a -> e", mode="trace")
    assert (result.details["paths"], [line for _, line in steps(result)]) == (2, [2, 5, 10, 3, 7])


def test_a_path_goes_through_an_interface_to_its_implementations_only(repo):
    project = repo(STORES, git=False)

    assert steps(project.search("Save -> flush", mode="trace")) == [("Save", 16), ("Disk.Put", 7)]
    assert steps(project.search("Save -> Disk.Put", mode="trace")) == [("Save", 16)]
    assert steps(project.search("Store.Put -> flush", mode="trace")) == [("Disk.Put", 7)]
    assert project.search("Save -> sink", mode="trace").summary.startswith("No path found")


@pytest.mark.parametrize(
    ("call", "remark"), [("thing.close_books()", "[guessed by name]"), ("later(book)", "[passed on as a value]")]
)
def test_a_guessed_path_is_given_as_a_guess_and_only_where_none_is_resolved(repo, call, remark):
    source = f"def book(): pass\nclass A:\n    def close_books(self):\n        book()\ndef go(thing):\n    {call}\n"
    project = repo({"a.py": source}, git=False)
    result = project.search("go -> book", mode="trace")
    assert result.details["guessed"] and "may not exist" in result.summary and remark in result.text

    project.write("a.py", f"{source}    one()\ndef one():\n    two()\ndef two():\n    book()\n")
    result = project.search("go -> book", mode="trace")
    assert ([symbol for symbol, _ in steps(result)], result.details["guessed"]) == (["go", "one", "two"], False)


def test_no_path_is_no_proof_and_a_bad_end_is_named(repo):
    project = repo(SHOP, git=False)
    result = project.search("book -> slowly", mode="trace")

    assert (result.hits, result.exhaustive) == ((), False)
    assert "query:callers/slowly" in result.text
    assert "no start" in project.search("hnadle -> book", mode="trace").summary
    assert "near names: charge" in project.search("handle -> chrage", mode="trace").text
    for query in ("handle -> ", "a -> b -> c"):
        with pytest.raises(Invalid, match="two ends"):
            project.search(query, mode="trace")


@pytest.mark.parametrize(
    ("body", "exits"),
    [
        ("  if (a) return\n  if (b) {\n    c()\n  }", {2: ""}),
        ("  if (\n    a &&\n    b\n  ) {\n    throw x(\n      1,\n    )\n  }", {2: "", 3: "", 4: "", 5: "throw"}),
        ("  if (a) {\n    if (b) {\n      return\n    }\n  }", {}),
        ("  return unless a", {2: ""}),
        ("  if err != nil {\n    return err\n  }", {}),
        ("  let Some(a) = b else {\n    return;\n  };", {2: "return"}),
    ],
)
def test_only_a_condition_that_always_leaves_is_an_early_exit(body, exits):
    lines = f"function f() {{\n{body}\n  go()".split("\n")
    assert early_exits(lines, 1, len(lines)) == exits


GUESSED = (
    "import os\n"
    "class Disk:\n    def wipe(self):\n        os.remove('a')\n"
    "class Board:\n    def wipe(self): pass\n"
    "class Mail:\n    def notify(self):\n        os.system('mail')\n"
    "def store(order):\n    order.save()\n"
    "def go(thing):\n    thing.wipe()\n    thing.notify()\n    store(thing)\n"
    "def outer(thing):\n    thing.go()\n"
)


def test_a_trace_marks_a_likely_guess_and_folds_a_doubtful_one(repo):
    project = repo({"a.py": GUESSED}, git=False)
    result = project.search("go", mode="trace")

    assert result.summary.startswith("1 side effect (1 data write)")
    assert "[data write]" in result.text and "[process?]" in result.text and "os.remove" not in result.text
    assert "query:trace/go;guesses" in result.text
    assert steps(project.search("go;guesses", mode="trace")) == [("go", 13), ("Disk.wipe", 4)]
    last = project.search("go", mode="trace", limit=50).hits[-1]
    assert (last.group, last.note) == ("file", "on a guessed path")


def test_the_route_that_a_task_must_read_has_no_guessed_step(repo):
    workspace = repo({"a.py": GUESSED}, git=False).workspace
    workspace.index()
    graph = CallGraph(workspace.repos.all(), EVERYTHING)

    assert [chain.effect for chain in route_through(graph, *graph.files.definitions("go")).onward.chains] == [
        "data write"
    ]
    route = route_through(graph, *graph.files.definitions("notify"))
    assert (route.entries, [edge.call.line for edge in route.unsure]) == ((), [14])


def implementations(project, query):
    project.workspace.index()
    found = find_implementations(project.workspace.repos.all(), Request(query, EVERYTHING, 50))
    return [hit.symbol for hit in found.page(0, 50)], found


JAVA = {
    "Shape.java": "interface Shape {\n  int area();\n}\n",
    "Box.java": "class Box implements Shape, Runnable {\n  public int area() { return 1; }\npublic void run() {}\n}\n",
    "Cube.java": "class Cube extends Box {\n  public int area() { return 6; }\n}\n",
    "Field.java": "class Field {\n  int area() { return 0; }\n}\n",
}


def test_implementations_of_a_type_a_method_and_a_library_type(repo):
    project = repo({**JAVA, **STORES}, git=False)
    for query, expected in {
        "Shape": ["Box", "Cube"],
        "Shape.area": ["Box.area", "Cube.area"],
        "area": ["Box.area", "Cube.area"],
        "Runnable": ["Box", "Cube"],
        "Runnable.run": ["Box.run"],
        "Store": ["Disk"],
        "Store.Put": ["Disk.Put"],
        "Field": [],
    }.items():
        symbols, found = implementations(project, query)
        assert (symbols, found.exhaustive) == (expected, True)
    for query in ("Shape", "Shape.area", "Store", "Store.Put"):
        hits = project.search(query, mode="references").hits
        assert [hit.symbol for hit in hits if hit.group == "implementation"] == implementations(project, query)[0]


@pytest.mark.parametrize(
    "files",
    [
        {"Shape.java": JAVA["Shape.java"], "A.java": "class A {\n  Shape a = new Shape() {\n  };\n}\n"},
        {"a.ts": "interface Shape { area(): number }\nconst a: Shape = { area: () => 1 }\n"},
    ],
)
def test_no_declared_implementation_is_no_proof_where_one_needs_no_name(repo, files):
    _, found = implementations(repo(files, git=False), "Shape")
    assert not found.exhaustive and "query:references/Shape" in found.aside
