"""What a ranked search puts first."""

import pytest

from waypost.search.ranked import corpus

SHOP = {
    "shop/refunds.py": '''
from shop.ledger import post_entry

WINDOW_DAYS = 30


class Refund:
    """Money that goes back to a customer."""

    def approve(self, order):
        if order.age > WINDOW_DAYS:
            raise ValueError("the order is too old to be paid back")
        post_entry(order.total)

    def cancel(self):
        self.state = "cancelled"
''',
    "shop/ledger.py": "def post_entry(amount):\n    return amount\n\n\ndef balance():\n    return 0\n",
    "shop/orders.py": (
        "def pay_order(order):\n    # Old or back orders are paid too.\n"
        + "    post_entry(order.total)\n" * 6
        + "\n\ndef approve(order):\n    return order\n"
    ),
    "shop/net.py": "class ConnectionPool:\n    size = 1\n\n\ndef f():\n    pass\n\n\ndef of(x):\n    return x\n",
    "tests/test_refunds.py": "def test_refund_approve_window():\n    assert Refund().approve(refund_window)\n",
    "docs/refunds.md": "# Refunds\n\n## Refund window\n\nWe approve a refund within the refund window.\n",
    "examples/refund.py": "def approve_refund():\n    Refund().approve(refund_window)\n",
}


@pytest.fixture
def shop(repo):
    return repo(SHOP)


def first(project, query, **options):
    hit = project.search(query, **options).hits[0]
    return f"{hit.path}#{hit.symbol}"


def test_plain_words_find_the_source_before_tests_docs_and_examples(shop):
    assert first(shop, "where is a refund approved within its window") == "shop/refunds.py#Refund.approve"


def test_asking_for_a_test_a_doc_or_an_example_puts_one_first(shop):
    asked = {
        "tests for refund approval": "tests/",
        "test refund window": "tests/",
        "what do the docs say about the refund window": "docs/",
        "refund window test": "tests/",
        "where is the refund window tested": "tests/",
        "docs on the refund window": "docs/",
        "documentation refund window": "docs/",
        "where is the refund window documented": "docs/",
        "example of approving a refund": "examples/",
    }
    assert {query: first(shop, query).partition("/")[0] + "/" for query in asked} == asked


def test_a_question_about_testing_is_not_a_request_for_a_test(repo):
    project = repo(
        {
            "web/__init__.py": "",
            "web/test/__init__.py": "",
            "web/test/client.py": "class Client:\n    def follow_redirects(self):\n        pass\n",
            "web/http.py": "def redirect(client):\n    pass\n",
            "tests/test_client.py": "def test_client_follows_redirects():\n    Client().follow_redirects()\n",
        }
    )
    assert first(project, "how the test client follows redirects") == "web/test/client.py#Client.follow_redirects"


def test_a_goal_that_ends_in_a_chore_finds_the_source(shop):
    goal = "Approve a refund after its window"
    chores = (". Add tests.", ". Update the docs.", ", and add tests for it", ". Update the changelog.", " with tests")
    assert {first(shop, goal + chore) for chore in chores} == {"shop/refunds.py#Refund.approve"}


def test_code_that_handles_tests_comes_before_the_tests_of_it(repo):
    project = repo(
        {
            "kit/runner.py": "class Runner:\n    def discover_tests(self, folder):\n        return walk(folder)\n",
            "tests/test_runner.py": "def test_runner_discovers_tests():\n    assert Runner().discover_tests(tests)\n",
        }
    )
    for query in ("where does the runner discover tests", "discover tests", "how are tests discovered"):
        assert first(project, query) == "kit/runner.py#Runner.discover_tests", query
    assert first(project, "tests for the runner").startswith("tests/")


def test_a_rust_test_module_ranks_as_a_test_file_would(repo):
    source = (
        "fn trim(version: &str) {\n    version.strip_zeros()\n}\n\n"
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn test_trim_zeros() {\n        trim(version)\n    }\n}\n"
    )
    project = repo({"src/lib.rs": source})
    assert first(project, "where are the zeros of a version trimmed") == "src/lib.rs#trim"
    assert {first(project, query) for query in ("tests for trimming zeros", "trim tests")} == {
        "src/lib.rs#tests.test_trim_zeros"
    }


def test_an_option_finds_its_name_in_code(repo):
    project = repo(
        {"a.py": "def f(args):\n    args.dir.cache.no()\n", "b.py": "def g(args):\n    args.no_cache_dir()\n"}
    )
    assert first(project, "crash with --no-cache-dir") == "b.py#g"


def test_saying_fix_does_not_find_what_is_named_so(repo):
    project = repo({"fix.py": "def fix():\n    pass\n", "a.py": "def show(cart):\n    return cart.total\n"})
    assert first(project, "Fix the total") == "a.py#show"


def test_java_in_the_package_com_example_ranks_as_source(repo):
    orders = "src/main/java/com/example/demo/Orders.java"
    project = repo({orders: "class Orders {\n  void refundOrder() {}\n}\n", "run.sh": "# an order is refunded\n"})
    hit = project.search("where is an order refunded").hits[0]
    assert hit.path == orders and "role" not in dict(hit.parts)


def test_a_name_finds_its_definition_above_its_uses(shop):
    names = {
        "post_entry": "shop/ledger.py#post_entry",
        "postEntry": "shop/ledger.py#post_entry",
        "`post_entry()`": "shop/ledger.py#post_entry",
        "Refund.approve": "shop/refunds.py#Refund.approve",
        "Refund::approve": "shop/refunds.py#Refund.approve",
        "WINDOW_DAYS": "shop/refunds.py#WINDOW_DAYS",
        "test_refund_approve_window": "tests/test_refunds.py#test_refund_approve_window",
        "f": "shop/net.py#f",
        "of": "shop/net.py#of",
        "connection pool": "shop/net.py#ConnectionPool",
    }
    assert {name: first(shop, name) for name in names} == names


def test_of_several_definitions_the_one_that_does_the_work_is_first(repo):
    project = repo(
        {"a.py": "def save_all(x):\n    b.save_all(x)\n", "b.py": "def save_all(x):\n" + "    x.step()\n" * 5}
    )
    result = project.search("save_all")
    assert [hit.path for hit in result.hits] == ["b.py", "a.py"]


def test_a_question_that_names_a_file_gets_it_whatever_its_role(shop):
    assert first(shop, "refund window in refunds.md").startswith("docs/refunds.md")
    assert first(shop, "refunds.py:16") == "shop/refunds.py#Refund.cancel"


def test_a_closure_is_found_by_its_name(repo):
    project = repo({"a.py": "def outer():\n    def inner_step():\n        pass\n    return inner_step\n"})
    assert first(project, "inner_step") == "a.py#outer.inner_step"


def test_a_definition_is_found_in_a_language_without_a_grammar(repo):
    uses = "main = do\n" + "  settleInvoice one\n" * 9
    project = repo({"Main.hs": uses, "Pay.hs": "import X\n\nsettleInvoice :: Int\nsettleInvoice = 1\n"})
    hit = project.search("settleInvoice").hits[0]
    assert (hit.path, hit.start_line, hit.end_line) == ("Pay.hs", 3, 4)


def test_a_file_is_found_by_its_name(shop):
    assert [shop.search(query).hits[0].path for query in ("ledger.py", "shop/orders.py", "shop.ledger")] == [
        "shop/ledger.py",
        "shop/orders.py",
        "shop/ledger.py",
    ]


def test_an_error_message_finds_where_it_is_raised(shop):
    assert first(shop, "ValueError: the order is too old to be paid back") == "shop/refunds.py#Refund.approve"


def test_a_traceback_from_another_machine_and_release_finds_its_innermost_function(shop):
    traceback = (
        "Traceback (most recent call last):\r\n"
        '  File "C:\\app\\run.py", line 3, in <module>\r\n    main()\r\n'
        '  File "C:\\env\\site-packages\\shop\\ledger.py", line 99, in balance\r\n    return 1 / 0\r\n'
        "ZeroDivisionError: division by zero\r\n"
    )
    assert first(shop, traceback) == "shop/ledger.py#balance"


def test_an_issue_is_not_misled_by_its_template(repo):
    project = repo({**SHOP, "shop/versions.py": "def describe_bug(expected_behavior, versions, numpy):\n    pass\n"})
    issue = (
        "Cancelling leaves the wrong state\n<!-- Describe the bug, the expected behavior and versions -->\n"
        "### Describe the bug\nAfter I cancel, `state` is not what the customer sees.\n"
        "### Expected behavior\nIt is.\n### Versions\nnumpy: 1.2.3\n"
    )
    assert first(project, issue) == "shop/refunds.py#Refund.cancel"
    assert "shop/versions.py" not in {hit.path for hit in project.search(issue).hits}


def test_chinese_and_japanese_are_found_inside_longer_text(repo):
    project = repo(
        {
            "a.py": "def one():\n    # 校验用户的登录密码是否正确\n    pass\n\n\n"
            "def two():\n    # 计算订单总价\n    pass\n",
            "b.js": "// パスワードを再設定するメールを送る\nfunction three() {}\n",
            "docs/c.md": "# 退款\n\n退款期限为三十天。\n",
        }
    )
    queries = {
        "登录密码在哪里校验": "a.py#one",
        "订单": "a.py#two",
        "メール送信": "b.js#three",
        "退款期限": "docs/c.md#退款",
    }
    assert {query: first(project, query) for query in queries} == queries


def test_hits_spread_over_files(repo):
    many = "".join(f"def retry_{name}():\n    retry(upload)\n\n\n" for name in "abcdefghijklmnop")
    project = repo({"many.py": many, "other.py": "def send():\n    retry(upload)\n"})
    assert "other.py" in {hit.path for hit in project.search("retry an upload", limit=10).hits}


def test_one_file_gives_several_hits_but_does_not_flood_a_long_list(repo):
    many = "".join(f"def retry_upload_{number}():\n    retry(upload)\n\n\n" for number in range(60))
    project = repo({"retry_upload.py": many, "other.py": "def send():\n    upload()\n"})
    paths = [hit.path for hit in project.search("retry an upload", limit=20).hits]
    assert paths[:3] == ["retry_upload.py"] * 3
    assert "other.py" in paths


def test_naming_a_class_brings_its_methods_but_its_name_alone_does_not(repo):
    source = (
        "class LockedField:\n    class Meta:\n        x = 1\n\n    def __init__(self):\n        pass\n\n\n"
        "def unrelated():\n    pass\n"
    )
    project = repo({"fields.py": source})
    hits = {hit.symbol: hit for hit in project.search("LockedField should start disabled").hits}
    assert hits["LockedField.__init__"].parts["symbol member"] > 0
    assert "unrelated" not in hits
    assert [hit.symbol for hit in project.search("LockedField").hits] == ["LockedField"]


def test_a_report_credits_what_the_likeliest_file_imports_more_than_what_imports_it(repo):
    body = "def step():\n    return parcel\n"
    project = repo(
        {
            "one/app/courier.py": "from app.rates import x\n\n\ndef quote_shipping(parcel):\n    return parcel\n",
            "one/app/rates.py": f"x = 1\n{body}",
            "one/app/views.py": f"from app.courier import y\n{body}",
            "two/app/rates.py": f"x = 2\n{body}",
        }
    )
    report = "quote_shipping overcharges a parcel\n" + " ".join(
        f"remark{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"
    )
    linked = {hit.path: hit.parts.get("linked", 0) for hit in project.search(report, limit=20).hits}
    assert linked["one/app/rates.py"] > linked["one/app/views.py"] > linked["two/app/rates.py"] == 0


def test_the_file_with_most_of_a_words_uses_has_the_largest_share_whatever_the_tests_hold(repo):
    files = {"a.py": "def f():\n" + "    invoice()\n" * 9, "b.py": "def g():\n    invoice()\n"}
    project = repo(files)

    def shares():
        return [hit.parts["share"] for hit in project.search("an invoice").hits if hit.path in files]

    home, other = shares()
    project.write("tests/test_a.py", "def test_it():\n    invoice()\n")
    assert home > other
    assert shares() == [home, other]


def test_a_score_is_the_sum_of_its_named_parts(shop):
    hits = shop.search("approve a refund for an order", limit=20).hits
    assert {"text", "symbol name"} <= hits[0].parts.keys()
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [sum(hit.parts.values()) for hit in hits] == pytest.approx([hit.score for hit in hits], abs=0.02)


def test_ties_go_by_path_whatever_order_the_files_were_indexed_in(repo):
    project = repo({"keep.py": "x = 1\n"})
    for number, name in enumerate("cab"):
        project.write(f"{name}.py", f"def ship_parcel():\n    return {number}\n")
        hits = project.search("ship parcel").hits
    assert [hit.path for hit in hits] == ["a.py", "b.py", "c.py"]


def test_copies_of_a_file_are_all_listed_the_best_path_first(repo):
    body = "def ship_parcel():\n    pass\n"
    project = repo({"a/x.py": body, "parcel/x.py": body, "z/x.py": body})
    assert [hit.path for hit in project.search("ship parcel").hits] == ["parcel/x.py", "a/x.py", "z/x.py"]


def test_past_the_cap_on_postings_the_commonest_words_go_unless_a_domain_is_given(repo, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_POSTINGS", 100)
    common = "".join(f"def step{number}():\n    return ledger\n" for number in range(1200))
    project = repo({"src/steps.py": common, "src/rare.py": "def go():\n    return zebra\n"})

    assert {hit.path for hit in project.search("ledger zebra").hits} == {"src/rare.py"}
    assert {hit.path for hit in project.search("ledger zebra", domain="src").hits} == {"src/rare.py", "src/steps.py"}
    assert project.search("the ledger").hits[0].path == "src/steps.py"


def test_tests_of_a_name_are_those_that_use_it_and_not_those_named_after_its_parts(repo):
    by_parts = "".join(f"def test_rotate_{number}():\n    assert rotate(key={number})\n" for number in range(9))
    project = repo(
        {
            "src/session.py": "def rotate_key():\n    pass\n",
            "tests/test_rotate.py": by_parts,
            "tests/web/test_session.py": "def test_login():\n    rotate_key()\n",
        }
    )

    assert project.search("tests for rotate_key").hits[0].path == "tests/web/test_session.py"
    assert project.search("tests for rotate_image").hits[0].path == "tests/test_rotate.py"
