"""`callers` and `references` show or count every line that holds a name, and fold their guesses."""

import random
import re

import pytest

from waypost.model.errors import Invalid
from waypost.search.graph.lexing import Regions

PAY = "def settle(order):\n    return order\n"


def places(result):
    return [(hit.path, hit.start_line) for hit in result.hits]


def listed(project, locator):
    """The lines that a `query:` locator reads."""
    mode, text, domain = re.fullmatch(r"query:(\w+)/([^?]*)(?:\?in=(.*))?", locator).groups()
    result = project.search(text.replace("%23", "#"), mode=mode, domain=domain or "", limit=500)
    assert project.read_one(locator).locator.partition("@")[2] == result.query.partition("@")[2]
    return places(result)


def counted(project, result):
    """The lines behind each count of a reply, by part. Each locator is in the text, and reads as many as it says."""
    parts = {each["part"]: listed(project, each["locator"]) for each in result.details["counted"]}
    for each in result.details["counted"]:
        assert each["locator"] in result.text
        assert len(parts[each["part"]]) == each["lines"]
    return parts


def test_each_line_that_is_no_call_is_counted_with_its_reason(repo):
    project = repo(
        {
            "pay.py": PAY,
            "api.py": (
                "from pay import (\n    other,\n    settle,\n)\n"
                "def handle(order):\n"
                '    """Calls\n    settle once."""\n'
                "    settle(order)  # settle\n"
                "    later(settle)\n"
                "    log('cannot settle')\n"
                "    log(f'{settle}')\n"
                "    unsettled = 1\n"
            ),
            "bank.py": "def settle():\n    pass\nsettle()\nlater(settle)\n",
            "local.py": "def f(settle):\n    return settle\nfrom pay import *\ng(settle=1)\ng().settle\n",
            "jobs.yaml": "run: pay.settle\n",
            "README.md": "Use `settle`.\n",
            "web.js": "const settle = 1;\nshow(settle);\n",
            "dist/all.js": "show(settle);\n",
        },
        git=False,
    )
    result = project.search("pay.py#settle", mode="callers")

    assert (places(result), result.exhaustive) == ([("api.py", 8)], True)
    assert counted(project, result) == {
        "uses": [("api.py", 9), ("api.py", 11)],
        "words": [("local.py", 1), ("local.py", 2), ("local.py", 4), ("local.py", 5), ("web.js", 2)],
        "elsewhere": [("bank.py", 1), ("bank.py", 3), ("bank.py", 4), ("web.js", 1)],
        "definitions": [("pay.py", 1)],
        "imports": [("api.py", 3)],
        "data": [("jobs.yaml", 1)],
        "text": [("api.py", 7), ("api.py", 10), ("README.md", 1)],
        "generated": [("dist/all.js", 1)],
    }


def test_the_locator_of_a_count_stays_in_the_domain(repo):
    project = repo({"pay.py": PAY, "a/x.py": "# settle\n", "a/y.py": "# settle\n", "b/z.py": "# settle\n"}, git=False)
    assert counted(project, project.search("settle", mode="callers", domain="a,!a/y.py")) == {"text": [("a/x.py", 1)]}


def test_an_unknown_part_is_refused_with_the_known_ones(repo):
    with pytest.raises(Invalid, match=";imports"):
        repo({"pay.py": PAY}, git=False).search("settle;improts", mode="callers")


def test_a_use_in_a_template_or_in_unparsed_code_is_a_hit(repo):
    uses = {
        "shop.zzz": "function total() { return settle(1); }\n",
        "views/show.html.erb": "<p><%= settle order %></p>\n",
        "templates/show.html": '<a href="{{ order | settle }}">\n',
        "templates/mail.txt": "Dear {{ settle(order) }}\n",
        "Pages/Show.cshtml": "<p>@Model.settle()</p>\n",
        "views/show.blade.php": '<a href="{{ settle($order) }}">\n',
        "chart/values.yaml": "total: '{{ settle(order) }}'\n",
        "Makefile": "all:\n\tpython -c 'import pay; pay.settle(1)'\n",
    }
    project = repo({"pay.py": PAY, **uses}, git=False)
    for mode in ("callers", "references"):
        result = project.search("pay.py#settle", mode=mode)
        assert {hit.path for hit in result.hits if hit.group == "use"} == set(uses)
        assert "No calls" not in result.summary


def test_a_function_that_no_parser_knows_has_its_lines(repo):
    project = repo({"a.nim": "proc levy(n: int): int = n\n# levy is a tax\necho levy(2)\n"}, git=False)

    assert ("a.nim", 3) in places(project.search("levy", mode="callers"))
    for mode in ("callees", "trace"):
        result = project.search("levy", mode=mode)
        assert not result.exhaustive
        assert "query:references/levy" in result.text


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "@task\ndef send(id): pass\ndef go():\n    send.delay(1)\n"),
        ("a.py", "@task\ndef send(id): pass\ndef go():\n    chain(send.s(1))\n"),
        ("a.js", "function send(id) {}\n\nfunction go() {\n  send.call(null, 1);\n}\n"),
        ("a.py", "def send(id): pass\n\nHANDLERS = [\n    send,\n]\n"),
        ("a.py", "def send(id): pass\n\nJOBS = [\n    'a.send',\n]\n"),
        ("a.py", "class A:\n    def send(self): pass\n\n    sent = property(send)\n"),
        ("a.rb", "class A\n  def send_it; end\n  def send; end\n  before_save :send\nend\n"),
    ],
)
def test_a_function_that_is_only_reached_indirectly_does_not_look_unused(repo, path, source):
    result = repo({path: source}, git=False).search("send", mode="callers")
    assert (places(result), "No calls" in result.summary) == ([(path, 4)], False)


def test_a_call_through_a_member_is_listed_beside_plain_calls(repo):
    source = "@task\ndef send(id): pass\nsend(1)\nsend.delay(2)\ndef other(send):\n    send.strip()\n"
    result = repo({"a.py": source}, git=False).search("send", mode="callers")
    assert [(hit.start_line, hit.group) for hit in result.hits] == [(3, "call"), (4, "use")]


def test_a_member_that_the_source_does_not_spell_out_falls_back_on_its_name(repo):
    project = repo(
        {
            "Pet.java": "@Data\nclass Pet {\n  private String nickname;\n}\n",
            "User.java": "class User {\n  String getNickname() { return null; }\n}\n",
            "Shop.java": (
                "class Shop {\n  void greet(Pet pet, User user) {\n"
                "    pet.getNickname();\n    user.getNickname();\n  }\n}\n"
            ),
        },
        git=False,
    )
    for query in ("Pet.getNickname", "Pet.java#Pet.getNickname"):
        result = project.search(query, mode="callers")
        assert places(result) == [("Shop.java", 3)]
        assert counted(project, result) == {"elsewhere": [("Shop.java", 4), ("User.java", 2)]}
    assert ("Shop.java", 3) in places(project.search("pet.getNickname", mode="callers"))
    assert ("Shop.java", 3) in places(project.search("Unknown.getNickname", mode="callers"))


def test_references_of_a_field_are_those_of_its_name(repo):
    files = {
        "types.ts": "export interface Update {\n  acceptedPath: string\n}\n",
        "use.ts": "function f(update: Update) {\n  const { acceptedPath } = update\n  return update.acceptedPath\n}\n",
    }
    project = repo(files, git=False)
    for query in ("Update.acceptedPath", "types.ts#Update.acceptedPath"):
        found = set(places(project.search(query, mode="references")))
        assert found == {("types.ts", 2), ("use.ts", 2), ("use.ts", 3)}


def test_references_of_a_library_name_count_its_namesakes(repo):
    project = repo({"a.py": "import os\nos.environ\nrequest.environ\n# os.environ\n# environ\n"}, git=False)
    result = project.search("os.environ", mode="references")
    assert places(result) == [("a.py", 2), ("a.py", 4)]
    assert counted(project, result) == {"elsewhere": [("a.py", 3), ("a.py", 5)]}


def pools(guesses, *, resolved=True, name="get"):
    return {
        "pool.py": f"class Pool:\n    def {name}(self): pass\n",
        "a.py": "def scattered(thing):\n" + f"    thing.{name}()\n" * guesses,
        "z.py": f"from pool import Pool\nPool().{name}()\n" if resolved else "",
    }


@pytest.mark.parametrize("mode", ["callers", "references"])
def test_many_guesses_are_counted_in_the_text_and_follow_the_resolved_calls_for_programs(repo, mode):
    project = repo(pools(130), git=False)
    result = project.search("Pool.get", mode=mode)
    guesses = [("a.py", line) for line in range(2, 132)]

    assert places(result)[-130:] == guesses and ("z.py", 2) in places(result)
    assert "scattered" not in result.text and "130 by name only" in result.summary
    assert counted(project, result)["guesses"] == guesses
    assert result.exhaustive and result.more is None


@pytest.mark.parametrize(
    "files", [pools(3), pools(20, resolved=False), pools(20, name="lease")], ids=["few", "all there is", "a rare name"]
)
def test_guesses_are_listed_where_hiding_them_would_cost_a_turn(repo, files):
    name = re.search(r"def (\w+)", files["pool.py"])[1]
    assert f"thing.{name}()" in repo(files, git=False).search(f"Pool.{name}", mode="callers").text


def test_guesses_stand_apart_from_resolved_calls(repo):
    text = repo(pools(3), git=False).search("Pool.get", mode="callers").text
    assert "1 resolved, 3 by name" in text
    assert text.index("Pool().get()") < text.index("by name only:") < text.index("thing.get()")


@pytest.mark.parametrize(
    ("family", "text", "region"),
    [
        ("python", "a = '#'; NAME", "code"),
        ("python", '"""a\nNAME"""', "string"),
        ("python", "# it's\nNAME # it's", "code"),
        ("javascript", "`a ${NAME}`", "code"),
        ("javascript", "`${a} NAME`", "string"),
        ("javascript", "'http://a'; NAME", "code"),
        ("rust", "fn f<'a>(x: NAME<'a>)", "code"),
        ("c", "/* a\nNAME */", "comment"),
        ("c", "'\"'; NAME; '\"'", "code"),
        ("ruby", '"#{NAME}"', "code"),
        ("php", "#[NAME]", "code"),
    ],
)
def test_comments_and_strings_are_told_from_code(family, text, region):
    assert Regions(family, text).at(text.index("NAME")) == region


LINES = {
    ".py": [
        "settle(1)",
        "x.settle()",
        "later(settle)",
        "# settle",
        "'settle'",
        "settle.delay(1)",
        "from pay import settle",
    ],
    ".ts": ["settle(1);", "a?.settle();", "// settle", "const b = {settle};", "`${settle}`;", "function settle() {}"],
    ".go": ["var _ = settle(1)", "// settle", "var _ = a.settle", "func settle() {}", "settle ( ] broken"],
    ".vue": ["<a @click='settle'/>", "<script>settle(1)</script>"],
    ".html.erb": ["<%= settle %>", "<!-- settle -->"],
    ".zzz": ["settle(1)", "# settle"],
    ".min.js": ["settle(1);x=settle", "y={settle:1}"],
    "_pb2.py": ["settle(1)", "x = settle"],
    ".md": ["Call `settle`."],
    ".json": ['{"settle": 1}'],
}


def planted(seed):
    """Files of every kind that can be read, and the lines among theirs that hold the name."""
    draw = random.Random(seed)
    files = {"pay.py": "class Pay:\n    def settle(self): pass\n" + PAY}
    for number in range(14):
        ending = draw.choice(list(LINES))
        lines = draw.choices([*LINES[ending], "", "unsettled"], k=draw.randint(1, 12))
        files[f"{draw.choice(['', 'tests/', 'docs/', 'vendor/lib/'])}f{number}{ending}"] = "\n".join(lines) + "\n"
    numbered = ((path, *each) for path, text in files.items() for each in enumerate(text.split("\n"), 1))
    return files, {(path, number) for path, number, line in numbered if re.search(r"\bsettle\b", line)}


def plant_too_large(project):
    with (project.root / "huge.py").open("wb") as huge:
        huge.write(b"settle(1)\n" * 1000)
        huge.truncate(1 << 30)


@pytest.mark.parametrize("seed", range(3))
def test_no_planted_use_is_neither_shown_nor_counted(repo, seed):
    files, lines = planted(seed)
    project = repo({**files, "waypost.yaml": "deny: ['private/**']\n", ".env": "", "private/a.py": ""}, git=False)
    asked = [(query, mode) for query in ("settle", "pay.py#settle", "Pay.settle") for mode in ("callers", "references")]
    texts = []
    for query, mode in asked:
        result = project.search(query, mode=mode, limit=500, budget=10_000)
        found = set(places(result)).union(*counted(project, result).values())
        assert result.exhaustive and lines <= found
        assert "secret or denied" in result.summary
        texts.append((result.summary, result.query, result.hits, result.details))

    project.write(".env", "settle=settle(1)\n")
    project.write("private/a.py", "def settle(): pass\nsettle()\n")
    again = (project.search(query, mode=mode, limit=500, budget=10_000) for query, mode in asked)
    assert [(each.summary, each.query, each.hits, each.details) for each in again] == texts

    plant_too_large(project)
    for query, mode in [*asked, ("absent", "callers"), ("absent", "references")]:
        result = project.search(query, mode=mode)
        assert not result.exhaustive
        assert "1 too large" in result.summary and "huge.py" in result.text


def test_a_page_that_starts_among_the_folded_guesses_lists_them(repo):
    project = repo(pools(8), git=False)
    first = project.search("pool.py#Pool.get", mode="callers")

    assert "scattered" not in first.text and "query:callers/Pool.get;guesses" in first.text
    assert "#scattered" in project.read("query:callers/Pool.get?from=1").text


def test_a_use_beside_a_namesakes_call_is_a_use(repo):
    source = "import bank\nfrom pay import (\n    settle)\nlater(settle, bank.settle())\n"
    project = repo({"pay.py": PAY, "bank.py": PAY, "a.py": source}, git=False)
    assert places(project.search("pay.py#settle", mode="callers")) == [("a.py", 4)]


@pytest.mark.parametrize("seed", range(2))
def test_impact_shows_or_counts_each_planted_use_too(repo, seed):
    files, lines = planted(seed)
    project = repo({**files, "waypost.yaml": "deny: ['private/**']\n", ".env": "", "private/a.py": ""}, git=False)
    before = {}
    for query in ("settle", "pay.py#settle", "Pay.settle"):
        result = before[query] = project.search(query, mode="impact", limit=500, budget=10_000)
        found = set(places(result)).union(*(listed(project, each["locator"]) for each in result.details["counted"]))
        assert result.exhaustive and lines - found == set()

    project.write(".env", "settle=settle(1)\n")
    project.write("private/a.py", "def settle(): pass\nsettle()\n")
    for query, old in before.items():
        new = project.search(query, mode="impact", limit=500, budget=10_000)
        assert (new.summary, new.query, new.hits, new.details) == (old.summary, old.query, old.hits, old.details)

    plant_too_large(project)
    result = project.search("settle", mode="impact")
    assert not result.exhaustive and "1 too large" in result.summary
