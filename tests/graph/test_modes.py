"""What `references`, `callers`, `callees` and `trace` answer."""

import ast
import subprocess

import pytest

import waypost
from support.packages import VENV, wheel
from waypost.model.errors import Invalid, NotFound
from waypost.model.scope import EVERYTHING, Scope
from waypost.render.tokens import count_tokens
from waypost.search.findings import Request
from waypost.search.graph import CallGraph, find_callees, find_callers, find_references, find_trace, route_through
from waypost.search.graph.effects import effect_of

SHOP = {
    "shop/__init__.py": "",
    "shop/gateway.py": (
        "import requests\n"
        "class Gateway:\n"
        "    def refund(self, order):\n"
        "        requests.post('/refunds')\n"
        "    def cancel(self, order):\n"
        "        self.refund(order)\n"
        "class Ledger(Gateway):\n"
        "    def refund(self, order):\n"
        "        order.save()\n"
        "class Voucher:\n"
        "    def refund(self): pass\n"
    ),
    "shop/api.py": (
        "from shop.gateway import Gateway as G, Voucher\n"
        "def handle(order, hook):\n"
        "    G().cancel(order)\n"
        "    hook(order)\n"
        "def other(thing):\n"
        "    thing.refund(1)\n"
        "    Voucher().refund()\n"
        "    later(thing.refund)\n"
        "    partial_refund = 1\n"
    ),
    "tests/test_api.py": "from shop.gateway import Gateway\ndef test_it():\n    Gateway().refund(1)\n",
    "docs/policy.md": "# Policy\nCall `refund` once.\n",
}


def rows(result, *fields):
    return [tuple(getattr(hit, field) for field in fields) for hit in result.hits]


def test_a_bare_name_lists_every_call_and_labels_how_it_was_resolved(repo):
    assert rows(repo(SHOP).search("refund", mode="callers"), "symbol", "start_line", "note") == [
        ("other", 7, "resolved"),
        ("Gateway.cancel", 6, "resolved"),
        ("test_it", 3, "resolved"),
        ("other", 6, "by name"),
    ]


def test_callers_of_one_definition_keep_dynamic_calls_and_count_those_that_go_elsewhere(repo):
    project = repo(SHOP)
    for query in (
        "Gateway.refund",
        "Gateway::refund()",
        "`shop.gateway.Gateway.refund`",
        "shop/gateway.py#Gateway.refund@12345678",
        "shop/gateway.py::Gateway::refund",
        "shop/gateway.py:4",
    ):
        result = project.search(query, mode="callers")
        assert rows(result, "symbol", "start_line") == [("Gateway.cancel", 6), ("test_it", 3), ("other", 6)]
        assert "2 about namesakes" in result.summary


def test_a_call_of_the_base_method_may_reach_an_override(repo):
    notes = dict(rows(repo(SHOP).search("Ledger.refund", mode="callers"), "symbol", "note"))
    assert "overrides" in notes["Gateway.cancel"]


def test_a_function_that_is_passed_on_is_named_beside_its_calls(repo):
    result = repo(SHOP).search("refund", mode="callers")
    assert "1 using it without a call" in result.summary
    assert "#other 8" in result.text


def test_the_first_line_of_an_inner_function_names_that_function(repo):
    project = repo({"a.py": "def outer():\n    def inner():\n        pass\n    inner()\nouter()\n"}, git=False)
    assert rows(project.search("a.py:2", mode="callers"), "start_line") == [(4,)]
    assert rows(project.search("a.py:4", mode="callers"), "start_line") == [(5,)]


def test_a_call_under_an_alias_is_found(repo):
    project = repo({**SHOP, "a.js": "export default function pay() {}\n", "b.js": "import p from './a';\np();\n"})
    assert ("handle",) in rows(project.search("Gateway", mode="callers"), "symbol")
    assert rows(project.search("pay", mode="callers"), "path", "start_line") == [("b.js", 2)]


def test_making_an_object_calls_its_constructor(repo):
    project = repo({"a.py": "class A:\n    def __init__(self): pass\ndef make():\n    return A()\n"})
    assert rows(project.search("A.__init__", mode="callers"), "symbol") == [("make",)]


def test_a_call_through_a_foreign_interface_is_kept(repo):
    text = 'package a\nimport "io"\ntype F struct{}\nfunc (f F) Write() {}\nfunc g(w io.Writer) {\n\tw.Write()\n}\n'
    assert rows(repo({"a.go": text}).search("F.Write", mode="callers"), "symbol", "note") == [("g", "by name")]


def test_callers_of_a_library_function_are_found_through_its_import(repo):
    project = repo({"a.py": "from os import path\ndef f():\n    path.join('a')\n    ','.join([])\n"})
    assert rows(project.search("os.path.join", mode="callers"), "start_line") == [(3,)]


def test_references_hold_every_line_of_the_name_in_groups(repo):
    assert rows(repo(SHOP).search("refund", mode="references"), "group", "path", "start_line") == [
        ("definition", "shop/gateway.py", 3),
        ("definition", "shop/gateway.py", 11),
        ("override", "shop/gateway.py", 8),
        ("call", "shop/api.py", 6),
        ("call", "shop/api.py", 7),
        ("call", "shop/gateway.py", 6),
        ("use", "shop/api.py", 8),
        ("test", "tests/test_api.py", 3),
        ("doc", "docs/policy.md", 2),
        ("longer name", "shop/api.py", 9),
        ("longer name", "shop/gateway.py", 4),
    ]


def test_references_in_a_bundle_come_last_and_without_text(repo):
    files = {
        "lib/join.js": "export default function join(a) {}\n",
        "lib/use.js": "import join from './join.js';\njoin(1);\n",
        "dist/all.js": "function join(copy) {}\njoin(2);\n",
    }
    result = repo(files).search("join", mode="references")

    assert rows(result, "path", "start_line", "group") == [
        ("lib/join.js", 1, "definition"),
        ("lib/use.js", 2, "call"),
        ("lib/use.js", 1, "import"),
        ("dist/all.js", 1, "generated"),
        ("dist/all.js", 2, "generated"),
    ]
    assert "join(copy)" not in result.text
    callers = repo(files).search("join", mode="callers")
    assert rows(callers, "path", "group") == [("lib/use.js", "call"), ("dist/all.js", "generated")]
    assert "join(1)" in callers.text and "join(2)" not in callers.text


def test_a_definition_that_only_a_generated_file_has_is_shown(repo):
    files = {"api_pb2.py": "class Order: pass\nOrder()\n", "app.py": "from api_pb2 import Order\n"}
    result = repo(files).search("Order", mode="references")

    assert rows(result, "group") == [("definition",), ("import",), ("generated",)]


def test_references_of_one_definition_leave_out_its_namesakes(repo):
    found = rows(repo(SHOP).search("Gateway.refund", mode="references"), "path", "start_line")
    assert ("shop/gateway.py", 8) in found
    assert not {("shop/gateway.py", 11), ("shop/api.py", 7)} & set(found)


def test_callees_are_locators_that_read_back(repo):
    project = repo(SHOP)
    result = project.search("handle", mode="callees")
    assert rows(result, "symbol", "note") == [
        ("Gateway", "resolved"),
        ("Gateway.cancel", "resolved"),
        ("handle", "computed at run time"),
    ]
    assert {project.status(hit.locator) for hit in result.hits} == {"fresh"}


def test_a_trace_reaches_side_effects_through_overrides_and_says_where_it_lost_the_trail(repo):
    result = repo(SHOP).search("handle", mode="trace")
    assert rows(result, "group", "symbol") == [
        ("step", "handle"),
        ("step", "Gateway.cancel"),
        ("network", "Gateway.refund"),
        ("data write", "Ledger.refund"),
        ("lost", "handle"),
    ]
    assert "lost at hook: computed at run time" in result.text


def test_a_trace_takes_the_shortest_way_and_survives_recursion(repo):
    text = "import os\ndef a():\n    b()\n    c()\ndef b():\n    a()\n    c()\ndef c():\n    os.remove('x')\n"
    assert rows(repo({"a.py": text}).search("a", mode="trace"), "symbol", "start_line") == [("a", 4), ("c", 9)]


def test_a_trace_with_no_known_effect_names_the_library_calls(repo):
    result = repo({"a.py": "import vendor\ndef f():\n    vendor.launch()\n"}).search("f", mode="trace")
    assert "No known side effect" in result.summary
    assert "outside the repository: vendor.launch" in result.text


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.js", "function go(stream) {\n  stream.destroy();\n}\n", []),
        ("a.js", "async function go(user) {\n  await user.destroy();\n}\n", ["data write"]),
        ("a.rb", "def go(user)\n  user.destroy!\nend\n", ["data write"]),
        ("a.js", "function go() {\n  return new Promise((resolve, reject) => {\n    reject(1);\n  });\n}\n", []),
        ("a.js", "function go(kind) {\n  const send = senders[kind];\n  send();\n}\n", ["lost"]),
        ("a.go", "package a\nfunc go_(all []func()) {\n\tfor _, hook := range all {\n\t\thook()\n\t}\n}\n", ["lost"]),
        ("a.js", "function go(queue, cache) {\n  queue.push(1);\n  cache.set(1, 2);\n}\n", []),
        ("a.js", "async function go(mailQueue) {\n  await mailQueue.add(1);\n}\n", ["queue"]),
        ("a.js", "function go(file) {\n  file.replace('a', 'b');\n}\n", []),
        ("a.py", "def go():\n    cache = set()\n    cache.add(1)\n", []),
        ("a.py", "from django.core.cache import cache\ndef go():\n    cache.set(1, 2)\n", ["cache"]),
        ("a.py", "def go(fetch):\n    fetch()\n", ["lost"]),
        ("a.py", "import openai\ndef go():\n    c = openai.OpenAI()\n    c.responses.create()\n", ["network"]),
        ("a.rs", 'struct System {}\nfn go(f: F) {\n  write!(f, "a");\n  System {};\n  Fault::Persist(1);\n}\n', []),
        ("a.rs", 'fn go() {\n  std::fs::write("a", "b");\n}\n', ["file"]),
        ("a.js", "import connect from 'connect';\nfunction go(a, b) {\n  connect();\n  (a || b).exec('');\n}\n", []),
        ("a.py", "def go(code):\n    exec(code)\n", ["lost"]),
        ("a.php", "<?php\nfunction go($line) {\n  exec($line);\n}\n", ["process"]),
        ("a.py", "import requests\ndef go():\n    r = requests.get('/')\n    r.headers.get('a')\n", ["network"]),
        ("a.go", 'package a\nimport "net/http"\nfunc go_(r *http.Request) {\n\tr.Header.Get("a")\n}\n', []),
        (
            "a.py",
            "class Fault(Exception):\n    def __init__(self):\n        super().__init__()\n"
            "class Log:\n    def __init__(self):\n        open('log')\n"
            "def go():\n    Fault()\n",
            [],
        ),
    ],
)
def test_a_trace_tells_effects_and_lost_trails_from_their_lookalikes(repo, path, source, expected):
    result = repo({path: source}, git=False).search("go_" if path.endswith(".go") else "go", mode="trace")

    assert result.text.startswith("1 side effect" if set(expected) - {"lost"} else "No known side effect")
    assert [hit.group for hit in result.hits] == expected


def test_what_a_callee_does_only_by_logging_comes_after_the_first_page(repo):
    source = (
        "import os\n"
        "def write_log():\n    open('log')\n"
        "def store(order):\n    write_log()\n    order.save()\n"
        "def go(order):\n    store(order)\n"
    )
    project = repo({"a.py": source}, git=False)

    first = project.search("go", mode="trace")
    assert first.text.startswith("2 side effects (1 data write, 1 file)")
    assert [hit.group for hit in first.hits] == ["step", "data write"]
    assert "file" in [hit.group for hit in project.search("go", mode="trace", limit=50).hits]
    assert "file" in [hit.group for hit in project.search("store", mode="trace").hits]


def test_a_method_that_a_known_type_inherits_from_a_library_is_no_namesake_of_it(repo):
    source = (
        "import io\n"
        "class Buffer(io.StringIO): pass\n"
        "class Disk:\n    def truncate_all(self):\n        open('a')\n"
        "class Big(Buffer):\n    def truncate_all(self): pass\n"
        "def go():\n    buffer = Buffer()\n    buffer.truncate_all()\n"
    )
    project = repo({"a.py": source}, git=False)

    assert project.search("go", mode="trace").text.startswith("No known side effect")
    assert rows(project.search("Big.truncate_all", mode="callers"), "symbol", "note") == [("go", "by name")]


def test_callees_offer_the_definitions_in_installed_packages(repo):
    package = wheel("tools", "1.0", {"tools/__init__.py": "def dump(): pass\n# dump\n"})
    project = repo({**VENV, **package, "a.py": "import tools\ndef go():\n    tools.dump()\n    len([])\n"}, git=False)
    result = project.search("go", mode="callees")

    assert rows(result, "path", "symbol") == [("dep:tools/tools/__init__.py", "dump"), ("a.py", "go")]
    assert "3 dep:tools/tools/__init__.py#dump" in result.text
    assert project.status(result.hits[0].locator) == "fresh"
    counts = project.search("dump", mode="callers", domain="dep:tools").details["counted"]
    assert "2: # dump" in project.read(counts[-1]["locator"]).text
    confined = find_callees(project.workspace.repos.all(), Request("go", Scope(confined=True), 50))
    assert {hit.path for hit in confined.page(0, 50)} == {"a.py"}


def test_a_local_variable_hides_a_function_of_its_name(repo):
    project = repo({"a.py": "def hook(): pass\ndef fire(hooks):\n    for hook in hooks:\n        hook()\n"})
    assert rows(project.search("fire", mode="callees"), "note") == [("computed at run time",)]


def test_cyclic_imports_and_bases_end(repo):
    files = {
        "a.py": "from b import B, f\nclass A(B):\n  def go(self):\n    self.x()\n    y = y.z()\n    f()\n",
        "b.py": "from a import A, f\nclass B(A): pass\n",
    }
    assert repo(files).search("go", mode="callees").total == 3


@pytest.mark.parametrize(
    ("name", "effect"),
    [
        ("Order.objects.filter().update", "data write"),
        ("sqlite3.connect.execute", "data write"),
        ("prisma.user.create", "data write"),
        ("record.update!", "data write"),
        ("context.SaveChangesAsync", "data write"),
        ("net/http.Get", "network"),
        ("requests.Session.post", "network"),
        ("fetch", "network"),
        ("node:fs/promises.writeFile", "file"),
        ("std.fs.File.create", "file"),
        ("subprocess.check_output", "process"),
        ("child_process.spawn", "process"),
        ("send_receipt.delay", "queue"),
        ("self._cache.set", "cache"),
        ("os.path.join", None),
        ("options.update", None),
        ("request.headers.get", None),
        ("files.append", None),
        ("self.requests.get", None),
        ("os.environ.copy", None),
        ("cache.get", None),
    ],
)
def test_side_effects_are_told_from_everyday_calls(name, effect):
    assert effect_of(name) == effect


@pytest.mark.parametrize("mode", ["references", "callers", "callees", "trace"])
def test_an_unknown_name_gets_near_names_and_a_bad_query_gets_the_way_on(repo, mode):
    project = repo(SHOP)
    result = project.search("refnud", mode=mode)
    assert (result.hits, result.summary[:9]) == ((), "Not found")
    assert "near names: refund" in result.text
    with pytest.raises(Invalid, match="one name"):
        project.search("who calls refund", mode=mode)
    with pytest.raises(NotFound):
        project.search("shop/gone.py#refund", mode=mode)


def test_a_cited_list_of_callers_goes_stale_with_a_new_caller_and_not_with_a_shift(repo):
    project = repo(SHOP)
    cited = project.search("cancel", mode="callers").query
    project.write("shop/api.py", "\n\n" + SHOP["shop/api.py"])
    assert project.status(cited) == "fresh"
    project.write("shop/new.py", "def late(g):\n    g.cancel(1)\n")
    assert project.status(cited) == "changed"


def test_a_domain_filters_callers_but_not_what_they_resolve_to(repo):
    result = repo(SHOP).search("Gateway.refund", mode="callers", domain="tests")
    assert rows(result, "symbol", "note") == [("test_it", "resolved")]


def test_a_confined_caller_is_answered_as_if_nothing_else_existed(repo):
    scope = Scope(confined=True).narrow(["shop/api.py"])

    def answers(files):
        workspace = repo(files, git=False).workspace
        workspace.index()
        for find in (find_references, find_callers, find_callees, find_trace):
            for query in ("handle", "refund", "Gateway.cancel", "Ledgr"):
                found = find(workspace.repos.all(), Request(query, scope, 50))
                hits = found.page(0, 50)
                yield found.summary, found.digest, found.aside, hits, [layout(hits) for layout in found.layouts]

    assert list(answers(SHOP)) == list(answers({"shop/api.py": SHOP["shop/api.py"]}))


def test_a_route_runs_from_an_entry_through_a_span_to_its_side_effects(repo):
    workspace = repo(SHOP).workspace
    workspace.index()
    graph = CallGraph(workspace.repos.all(), EVERYTHING)
    (cancel,) = graph.within("", "shop/gateway.py", 6, 6)
    route = route_through(graph, cancel)
    assert [[edge.caller.symbol.name for edge in chain.edges] for chain in route.entries] == [["handle"]]
    assert [chain.effect for chain in route.onward.chains] == ["network", "data write"]


@pytest.mark.corpora
def test_django_callers_and_references_are_complete_and_cheaper_than_grep(corpus):
    root = corpus("django-5.2.20")

    def grep(word):
        output = subprocess.run(["git", "grep", "-n", word], cwd=root, capture_output=True, text=True, check=True)
        return {(path, int(line)) for path, line, _ in (row.split(":", 2) for row in output.stdout.splitlines())}

    expected = sorted(
        (path, node.func.end_lineno)
        for path in {path for path, _ in grep("get_or_create") if path.endswith(".py")}
        for node in ast.walk(ast.parse((root / path).read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get_or_create"
    )
    workspace = waypost.Workspace(root)
    try:
        workspace.index()
        callers = workspace.search("get_or_create", mode="callers")
        references = workspace.search("cycle_key", mode="references")
    finally:
        workspace.close()
    assert sorted(rows(callers, "path", "start_line")) == expected
    assert (len(expected), callers.more) == (70, None)
    assert all(hit.symbol.rpartition(".")[2] in callers.text for hit in callers.hits)
    assert count_tokens(callers.text) <= 1500
    assert set(rows(references, "path", "start_line")) == grep("cycle_key")
    # The definition's code comes before the list, and grep has none.
    assert count_tokens(references.summary + references.text.rpartition("<data")[2]) <= 439
