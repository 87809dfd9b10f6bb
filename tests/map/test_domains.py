"""Which domains a repository has, and what the `domain` argument selects."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.quick import cli
from waypost.guide.domains.domain import matching
from waypost.model.errors import NotFound, TooLarge
from waypost.model.globs import Globs
from waypost.model.scope import EVERYTHING

CODE = "x = 1\n"
SHOP = {
    "README.md": "",
    "src/pay/api.py": CODE,
    "src/pay/legacy/old.py": CODE,
    "src/cart/cart.py": CODE,
    "src/app/(site)/[id]/page.tsx": CODE,
    "tests/pay/test_api.py": CODE,
}
DECLARED = """\
domains:
  payments: {paths: ["src/pay/**", "tests/pay/**", "!**/legacy/**"]}
  old: {paths: "**/legacy/**"}
scopes:
  review: {domains: [payments, cart], paths: ["README.md", "!tests/**"]}
  typo: {domains: [paymnts]}
"""


def folders(project):
    return {domain.name: domain.folder for domain in project.workspace.domains.all(EVERYTHING)}


def within(project, scope):
    return list(project.workspace.repos.main.index.snapshot().select(scope))


def selected(project, argument):
    return within(project, project.workspace.domains.narrowing(EVERYTHING, argument).scope)


@pytest.mark.parametrize(
    ("manifest", "text", "source"),
    [
        ("package.json", '{"name": "@acme/ledger", "description": "Keeps the books"}', "src/index.ts"),
        ("composer.json", '{"name": "acme/ledger", "description": "Keeps the books"}', "src/Book.php"),
        ("Cargo.toml", '[package]\nname = "ledger"\ndescription = "Keeps the books"', "src/lib.rs"),
        ("pyproject.toml", '[tool.poetry]\nname = "ledger"\ndescription = "Keeps the books"', "ledger/book.py"),
        ("setup.py", 'setup(name="ledger", long_description="No", description="Keeps the books")', "book.py"),
        ("go.mod", "module example.com/ledger/v2", "doc.go"),
        ("build.gradle.kts", 'description = "Keeps the books"', "src/main/kotlin/com/example/Book.kt"),
        ("Ledger.csproj", "<Project><Description>Keeps the books</Description></Project>", "Book.cs"),
        ("ledger.gemspec", '  s.name = "ledger"\n  s.summary = "Keeps the books"', "lib/ledger.rb"),
        (
            "pom.xml",
            "<parent><artifactId>top</artifactId><description>No</description></parent>"
            "<artifactId>ledger</artifactId><description>Keeps the\n  books</description>",
            "src/main/java/com/example/Book.java",
        ),
    ],
)
def test_a_workspace_member_is_a_domain_with_its_own_description(repo, manifest, text, source):
    member = {
        f"stack/money/ledger/{manifest}": text,
        f"stack/money/ledger/{source}": "// Package x Keeps the books.\npackage x",
    }
    project = repo({**member, "stack/notes.py": CODE, "big/big.py": CODE * 9000}, git=False)
    assert folders(project)["ledger"] == "stack/money/ledger"
    assert "Keeps the books" in project.workspace.map().text


def test_a_build_commands_description_is_not_the_projects(repo):
    text = "class Audit(Command):\n    description = 'Runs the linter'\n"
    text += "setup(\n  name='cas',\n  description='Does algebra')"
    assert repo({"setup.py": text}, git=False).read_one(".").text.startswith("cas: Does algebra\n")


def test_a_package_answers_to_its_own_name_too(repo):
    project = repo({"packages/ui/package.json": '{"name": "@acme/design"}', "packages/ui/a.js": CODE, "b.js": CODE})
    assert (
        selected(project, "@acme/design") == selected(project, "UI") == ["packages/ui/a.js", "packages/ui/package.json"]
    )


def test_broken_manifests_and_fixtures_make_no_trouble(repo):
    files = {
        "a/package.json": "[" * 99_000,
        "b/Cargo.toml": "= =",
        "c/package.json": '{"name": 5, "bin": [1], "scripts": 1}',
    }
    files |= {f"{name}/x.js": CODE for name in "abc"}
    files |= {"tests/fixtures/app/package.json": '{"name": "fixture"}', "tests/fixtures/app/x.js": CODE}
    assert list(folders(repo(files, git=False))) == ["a", "b", "c", "tests"]


def test_the_folder_that_holds_the_source_is_divided_and_names_do_not_collide(repo):
    names = ("shop/db/a.py", "shop/http/a.py", "shop/utils/a.py", "utils/a.py", "docs/db/a.md")
    assert folders(repo(dict.fromkeys(names, CODE))) == {
        "db": "shop/db",
        "http": "shop/http",
        "shop-utils": "shop/utils",
        "utils": "utils",
        "docs": "docs",
    }


def test_a_java_package_called_example_is_source(repo):
    base = "src/main/java/com/example/demo"
    project = repo({f"{base}/web/Api.java": CODE, f"{base}/store/Orders.java": CODE})
    assert folders(project) == {"store": f"{base}/store", "web": f"{base}/web"}


def test_source_at_the_root_is_a_domain_without_the_folders_beside_it(repo):
    project = repo({"go.mod": "module example.com/web", "router.go": CODE, "render/json.go": CODE})
    assert selected(project, "web") == ["go.mod", "router.go"]


def test_declared_domains_replace_the_inferred_ones_that_they_cover(repo):
    project = repo({**SHOP, "waypost.yaml": DECLARED})
    assert "pay" not in folders(project)
    assert {"payments", "old", "cart"} <= set(folders(project))


def test_the_narrowest_domain_of_a_path_comes_first(repo):
    project = repo({**SHOP, "waypost.yaml": "domains: {all: {paths: src/**}, pay: {paths: src/pay/**}}"})
    assert [domain.name for domain in project.workspace.domains.of("src/pay/api.py")] == ["pay", "all"]


PAY = ["src/pay/api.py", "src/pay/legacy/old.py"]


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("payments", ["src/pay/api.py", "tests/pay/test_api.py"]),
        ("payments,old", [*PAY, "tests/pay/test_api.py"]),
        ("payments, !tests", ["src/pay/api.py"]),
        ("src/pay,!payments", ["src/pay/legacy/old.py"]),
        ("cart", ["src/cart/cart.py"]),
        ("src/pay", PAY),
        ("./src/pay/", PAY),
        ("src\\pay", PAY),
        ("src/pay,!vendor", PAY),
        ("pay/legacy", ["src/pay/legacy/old.py"]),
        ("src/cart/cart.py", ["src/cart/cart.py"]),
        ("*.{md,tsx}", ["README.md", "src/app/(site)/[id]/page.tsx"]),
        ("src/app/(site)/[id]", ["src/app/(site)/[id]/page.tsx"]),
        ('["src/cart", "README.md"]', ["README.md", "src/cart/cart.py"]),
        ("src/cart README.md", ["README.md", "src/cart/cart.py"]),
        ("cart|README.md", ["README.md", "src/cart/cart.py"]),
        ("src/cart/cart.py#total", ["src/cart/cart.py"]),
        ("src/cart/cart.py:12", ["src/cart/cart.py"]),
        ("repo/src/pay", PAY),
        (".tsx", ["src/app/(site)/[id]/page.tsx"]),
        ("pay.legacy", ["src/pay/legacy/old.py"]),
        ("pay.legacy.old", ["src/pay/legacy/old.py"]),
        ("!src,!*.yaml", ["README.md", "tests/pay/test_api.py"]),
    ],
)
def test_the_argument_takes_domains_folders_and_globs(repo, argument, expected):
    assert selected(repo({**SHOP, "waypost.yaml": DECLARED}, git=False), argument) == expected


def test_the_argument_takes_an_absolute_folder_and_either_unicode_form(repo):
    stored = unicodedata.normalize("NFD", "src/Bücher/a.py")
    project = repo({stored: CODE, "b.py": CODE})
    assert selected(project, "src/Bücher") == selected(project, f"{project.root}/src") == [stored]


@pytest.mark.parametrize(("argument", "near"), [("paymnts", "payments"), ("src/pya/**", "src/pay/"), ("../x", "old")])
def test_a_name_that_matches_nothing_is_reported_with_near_ones(repo, argument, near):
    with pytest.raises(NotFound) as raised:
        selected(repo({**SHOP, "waypost.yaml": DECLARED}, git=False), argument)
    assert near in raised.value.candidates


def test_an_item_that_matches_nothing_is_reported_beside_the_scope_of_the_others(repo):
    project = repo({**SHOP, "waypost.yaml": DECLARED}, git=False)
    found = project.workspace.domains.narrowing(EVERYTHING, "paymnts,cart,repo:absent,!tsts")
    assert within(project, found.scope) == ["src/cart/cart.py"]
    assert [(each.item, each.near[:1]) for each in found.unmatched] == [
        ("paymnts", ("payments",)),
        ("repo:absent", ()),
        ("!tsts", ("tests/",)),
    ]


@pytest.mark.parametrize("argument", ["paymnts,crat", "paymnts,!tests", "paymnts cart"])
def test_a_search_is_never_widened_because_nothing_that_it_includes_matches(repo, argument):
    with pytest.raises(NotFound) as raised:
        repo({**SHOP, "waypost.yaml": DECLARED}, git=False).workspace.domains.narrowing(EVERYTHING, argument)
    assert "payments" in raised.value.candidates


@pytest.mark.parametrize("argument", ["app/[id]", "./app/[id]/", "[id]", "app/[id]/**", "app/[id]/*.tsx", "app,!app/i"])
def test_brackets_in_a_path_that_exists_are_literal(repo, argument):
    project = repo({"app/[id]/page.tsx": CODE, "app/i/page.tsx": CODE}, git=False)
    assert selected(project, argument) == ["app/[id]/page.tsx"]
    assert selected(project, "app/[a-j]") == selected(project, "!app/[id]") == ["app/i/page.tsx"]


def test_an_endless_argument_is_refused(repo):
    with pytest.raises(TooLarge):
        selected(repo(SHOP, git=False), "cart," * 101)


def test_the_argument_reaches_into_another_repository_only_when_it_names_it(repo):
    repo({"src/pay/charge.py": "needle\n", "docs/a.md": "needle\n"}, name="billing")
    config = "repos: {billing: ../billing}\ndomains: {payments: {paths: '**/pay/**'}}"
    project = repo({"src/pay/api.py": "needle\n", "waypost.yaml": config})
    cli(project, "trust", "--yes")

    def found(domain):
        return [hit.path for hit in project.search("needle", mode="text", domain=domain).hits]

    assert found("payments") == found("!repo:billing") == ["src/pay/api.py"]
    assert found("repo:billing/pay") == found("billing,!repo:billing/docs") == ["repo:billing/src/pay/charge.py"]
    assert len(found("repo:billing")) == 2


def test_a_named_scope_is_a_boundary_and_a_mistyped_one_is_refused(repo):
    project = repo({**SHOP, "waypost.yaml": DECLARED})
    scope = project.workspace.domains.named_scope("review")
    assert scope.confined
    assert within(project, scope) == ["README.md", "src/cart/cart.py", "src/pay/api.py"]
    for name in ("typo", "absent"):
        with pytest.raises(NotFound):
            project.workspace.domains.named_scope(name)


NAMES = st.sampled_from(["a", "ab", "a.b", ".a", "é", "e\u0301", "[a]"])
PIECES = st.sampled_from(["a", "b", "/", "/", "*", "**", ".", "é", "[a]", "{a,ab/a}", "{/a,b}", "?", "./"])


@given(st.lists(PIECES, max_size=5).map("".join), st.sets(st.lists(NAMES, min_size=1, max_size=3).map("/".join)))
def test_the_short_cut_finds_what_the_glob_matches(glob, paths):
    assert list(matching(glob, sorted(paths))) == sorted(filter(Globs((glob,)).matches, paths))
