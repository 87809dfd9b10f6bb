"""What one reply of `mode=impact` holds."""

import shlex

import pytest

from waypost import WaypostError
from waypost.impact import dependents
from waypost.impact.commands import commands_for
from waypost.model.scope import EVERYTHING
from waypost.search.graph import CallGraph

TAX = "def levy_for(order):\n    return {}\n\n\ndef unrelated():\n    return 0\n"
SHOP = {
    "shop/tax.py": TAX.format(1),
    "shop/cart.py": "from shop.tax import levy_for\n\n\ndef total(order):\n    return levy_for(order)  # levy_for\n",
    "shop/web.py": "from shop.cart import total\n\ndef checkout(order):\n    # levy_for\n    return total(order)\n",
    "tests/test_rates.py": "from shop.tax import levy_for\n\n\ndef test_it():\n    assert levy_for(1)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_it():\n    assert total(1)\n",
    "tests/test_login.py": "def test_it():\n    assert 1\n",
    "docs/tax.md": "# Tax\n\nCall `levy_for`.\n",
    "rates.yaml": "rate: 0\n",
}


@pytest.fixture
def shop(repo):
    return repo(SHOP)


def impact(project, query, **options):
    return project.search(query, mode="impact", **options)


def places(result, group):
    return [f"{hit.path}#{hit.symbol}" if hit.symbol else hit.path for hit in result.hits if hit.group == group]


def test_a_diff_gives_symbols_callers_tests_mentions_risks_and_usual_partners(shop):
    for rate in range(2, 6):
        shop.write("shop/tax.py", TAX.format(rate))
        shop.write("rates.yaml", f"rate: {rate}\n")
        shop.commit()
    shop.write("shop/tax.py", TAX.format("requests.post('https://example.com/tax')"))
    found = impact(shop, "git:diff")
    assert places(found, "changed") == ["shop/tax.py#levy_for"]
    assert places(found, "caller") == ["shop/cart.py#total", "shop/web.py#checkout"]
    assert places(found, "test")[:2] == ["tests/test_rates.py#test_it", "tests/test_cart.py#test_it"]
    assert "tests/test_rates.py: calls levy_for" in found.text and "calls total, which leads to levy_for" in found.text
    assert found.details["commands"][0].startswith("pytest tests/test_rates.py tests/test_cart.py")
    assert places(found, "mention") == ["docs/tax.md#tax"]
    assert places(found, "cochange") == ["rates.yaml"]
    assert found.details["risks"] == ["provider"] and "shop/tax.py#L2" in found.text
    assert all(shop.status(hit.locator) == "fresh" for hit in found.hits)
    shop.write("rates.yaml", "rate: 9\n")
    assert places(impact(shop, "git:diff"), "cochange") == []


@pytest.mark.parametrize(
    "query", ["levy_for", "def levy_for(order, x)", "shop/tax.py#levy_for", "shop/tax.py:2", "shop/tax.py#L1-2, nope"]
)
def test_names_and_locators_need_no_git(repo, query):
    found = impact(repo(SHOP, git=False), query)
    assert places(found, "changed") == ["shop/tax.py#levy_for"]
    assert places(found, "caller")[0] == "shop/cart.py#total" and "No history" in found.summary
    assert places(found, "test")[0] == "tests/test_rates.py#test_it"


def test_every_line_that_holds_the_name_is_a_hit_or_in_a_count_that_lists_it(shop):
    found = impact(shop, "levy_for", limit=500)
    lines = {(hit.path, hit.start_line) for hit in found.hits}
    for count in found.details["counted"]:
        listed = impact(shop, f"levy_for;{count['part']}").hits
        assert len(listed) == count["lines"] and shop.read(count["locator"]).evidence
        lines |= {(hit.path, hit.start_line) for hit in listed}
    assert found.exhaustive
    assert lines >= {(hit.path, hit.start_line) for hit in shop.search("levy_for", mode="text").hits}


def test_a_name_that_is_followed_in_part_is_said_to_be(shop, monkeypatch):
    monkeypatch.setattr(dependents, "_READ_BYTES", 0)
    found = impact(shop, "levy_for total checkout unrelated")
    assert not found.exhaustive and "followed only in part" in found.summary
    assert "shop/cart.py#total" in places(found, "caller")


def test_the_query_goes_stale_when_a_caller_comes(shop):
    query = impact(shop, "levy_for").query
    shop.write("shop/cart.py", "\n\n" + SHOP["shop/cart.py"])
    assert shop.status(query) == "fresh"
    shop.write("shop/new.py", "from shop.tax import levy_for\n\nlevy_for(2)\n")
    assert shop.status(query) == "changed"


def test_a_domain_filters_the_hits_and_not_what_is_asked_about(shop):
    shop.write("shop/tax.py", TAX.format(2))
    assert {hit.group for hit in impact(shop, "git:diff", domain="tests").hits} == {"test"}


def test_a_secret_a_binary_and_a_template_are_named_and_what_names_the_template_is_found(repo):
    project = repo({"views.py": "def show():\n    return render('cart.html')\n", "web/cart.html": "<p>\n"})
    for path, content in {".env": "KEY=hunter2\n", "logo.png": b"\0\1", "web/cart.html": "<div>\n"}.items():
        project.write(path, content)
    found = impact(project, "git:diff")
    assert sorted(places(found, "changed")) == [".env", "logo.png", "web/cart.html"]
    assert places(found, "mention") == ["views.py#show"]
    assert "withheld" in found.summary and not found.exhaustive and "hunter2" not in repr(found)


def test_a_review_starts_from_the_impact(shop):
    shop.write("shop/tax.py", TAX.format(2).replace("(order)", "(order, land)"))
    text = shop.workspace.start_task("Review this", kind="review").text
    assert "lacks land" in text and "+def levy_for(order, land)" in text


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("git:log", "invalid"),
        ("git:diff/nope", "not_found"),
        ("shop/nope.py", "not_found"),
        ("shop/tax.py#nope", "not_found"),
        ("shop/tax.py#L99", "not_found"),
        (", ,", "invalid"),
        (" ".join(f"name{n}" for n in range(201)), "too_large"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_query_is_refused(shop, query, code):
    with pytest.raises(WaypostError) as refusal:
        impact(shop, query)
    assert refusal.value.code == code


def test_an_unknown_name_gets_near_ones(shop):
    found = impact(shop, "levy_fro")
    assert found.summary.startswith("Not found") and "levy_for" in found.text


def test_each_test_gets_its_projects_runner_and_its_name_stays_text(repo):
    commands = {
        "py/test_a; rm x.py": "pytest 'py/test_a; rm x.py'",
        "site/shop/tests.py": "python site/manage.py test shop.tests",
        "web/src/a.spec.ts": "(cd ./web && npx vitest run src/a.spec.ts)",
        "go/pay/pay_test.go": "(cd ./go && go test ./pay)",
        "rs/tests/it/lock.rs": "(cd ./rs && cargo test -p till --test it -- lock::)",
        "jvm/src/test/java/PayTest.java": "(cd ./jvm && mvn test -Dtest=PayTest)",
        "net/PayTests.cs": f"dotnet test ./net --filter {shlex.quote('FullyQualifiedName~PayTests')}",
        "spec/pay_spec.rb": "bundle exec rspec spec/pay_spec.rb",
    }
    manifests = dict.fromkeys(("site/manage.py", "go/go.mod", "jvm/pom.xml", "net/Pay.csproj", *commands), "\n")
    manifests |= {
        "web/package.json": '{"devDependencies": {"vitest": "3"}}',
        "rs/Cargo.toml": '[package]\nname = "till"',
    }
    repos = repo(manifests, git=False).workspace.repos
    files = CallGraph(repos.all(), EVERYTHING).files
    assert commands_for(files, repos.main, [*commands, "t/unknown.tcl"]) == list(commands.values())


@pytest.mark.corpora
def test_on_django_a_change_finds_its_tests_and_their_runner(corpus):
    from waypost import Workspace

    with Workspace(corpus("django-5.2.20")) as workspace:
        workspace.index()
        found = workspace.search("django/utils/text.py#slugify", mode="impact")
    assert "django/template/defaultfilters.py#slugify" in places(found, "caller")
    assert "utils_tests.test_text" in found.details["commands"][0]


def test_a_word_in_a_definition_names_a_test_only_if_its_line_is_asked_about(shop):
    shop.write("shop/tax.py", "def levy_for(order):\n    rate = order.endswith('surcharge')\n    return rate\n")
    shop.write("tests/test_login.py", "def test_it():\n    assert 'surcharge'.endswith('e')\n")
    assert "test_login" not in impact(shop, "levy_for").text
    assert "tests/test_login.py: holds surcharge" in impact(shop, "shop/tax.py#L2").text


def test_a_test_that_only_seems_to_the_index_to_hold_the_name_is_not_named(shop):
    shop.write("tests/test_login.py", "def test_it():\n    assert 'levy_f' != 'vy_for'\n")
    assert "test_login" not in impact(shop, "levy_for").text
