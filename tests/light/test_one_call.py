"""Searches that return code, several requests in a call, and folded reads."""

import random
import re
from collections import Counter

import pytest

from support.agent import Lead, agent_in
from support.quick import cli, sized
from waypost import WaypostError
from waypost.render.tokens import count_tokens


def steps(first, last):
    return "".join(f"    total_{n} = add_step(order, {n})\n" for n in range(first, last))


LONG = (
    "MAX_DAYS = 30\nUNUSED = 1\n\n\ndef is_member(order):\n    return order.member\n\n\ndef settle(order):\n"
    + steps(0, 300)
    + "    if order.paid:\n        # Say so.\n        logger.info('paid')\n"
    + steps(300, 330).replace("    t", "        t")
    + "        if is_member(order):\n            raise VoucherExpired(MAX_DAYS)\n"
    + steps(330, 600)
    + "    return order\n"
)
RAISE = LONG.split("\n").index("            raise VoucherExpired(MAX_DAYS)") + 1
FILES = {
    "pay/settle.py": LONG,
    "pay/refund.py": "def refund(order):\n    check(order)\n    return order.total\n",
    "pay/api.py": "from pay.refund import refund\n\n\ndef handle(request):\n    order = load(request)\n"
    "    return refund(order)\n",
    "web/refund.py": "def refund(page):\n    return page.render()\n",
    "web/pages.py": "def home():\n    return 'welcome'\n",
}


@pytest.fixture
def project(repo):
    project = repo(FILES)
    project.workspace.index()
    return project


def places(result):
    return [each.locator.partition("@")[0] for each in result.evidence]


def test_a_long_hit_is_folded_to_its_signature_the_match_and_the_way_there(project):
    result = project.search("voucher expired")
    for line in ("def settle(order):", "    if order.paid:", "if is_member(order):", "raise VoucherExpired(MAX_DAYS)"):
        assert line in result.text
    assert re.search(r"\n… L\d+-\d+\n", result.text) and "total_150 " not in result.text
    assert "MAX_DAYS = 30" in result.text and "return order.member" in result.text and "UNUSED" not in result.text
    lines = LONG.splitlines(keepends=True)
    for each in result.evidence:
        assert each.text == "".join(lines[each.start_line - 1 : each.end_line])
        assert project.status(each.locator) == "fresh"


def test_a_winner_too_long_to_come_whole_still_shows_its_likeliest_lines(repo):
    flags = [f"    flag_{n} = parser.add('--option-{n}', default=settings.value_{n})\n" for n in range(500)]
    flags[::25] = [f"    dump_{n} = parser.add('--dump-{n}', help='samples')\n" for n in range(20)]
    project = repo(FILES | {"tool.py": f"def main(parser):\n{''.join(flags)}"})
    assert "parser.add('--dump-" in project.search("dump samples", budget=1500).text.partition("<data hits")[0]


def test_a_wrong_guess_beside_a_search_takes_none_of_its_code(project):
    guesses = ["noSuchName", "norThisOne", "neitherThat", "andNotThis"]
    alone = project.search("voucher expired")
    project.close()
    assert places(project.search("voucher expired", also=guesses)) == places(alone) != []


def test_a_definition_beside_a_search_brings_its_constants_and_is_not_listed_again(repo):
    project = repo({"a.py": "LIMIT = 3\n\n\ndef retry_upload():\n    return LIMIT\n", "b.py": "def other(): ...\n"})
    text = project.search("other", also=["a.py#retry_upload", "retry the upload"]).text
    assert "LIMIT = 3" in text and "(in this reply)" not in text
    assert "LIMIT = 3" not in project.read("a.py#retry_upload").text


def test_a_searchs_locator_as_the_query_is_read(project):
    assert "web/pages.py" in project.search("query:text/welcome").text.partition("<data query:text/welcome@")[2]


def test_a_larger_budget_buys_no_code_that_the_scores_did_not_earn(project):
    assert project.search("refund total", budget=10_000).text == project.search("refund total").text


def test_only_the_lines_that_were_shown_can_be_cited(project):
    lead = Lead(project, "Start from web/pages.py")
    lead.read("pay/settle.py#settle?around=Voucher")
    assert lead.note("fact", "It raises", f"pay/settle.py#L{RAISE}").ids
    for unseen in ("pay/settle.py#settle", "pay/settle.py#L100"):
        with pytest.raises(WaypostError):
            lead.note("fact", "So it is", unseen)


def test_a_few_exact_matches_come_in_their_functions_and_none_is_dropped(project):
    assert "def handle(request):\n    order = load(request)\n" in project.search("load(", mode="text").text
    many = project.search("total_1[0-4]0 ", mode="regex")
    assert all(f"total_1{n}0 = add_step" in many.text for n in range(5))


def test_one_call_takes_words_modes_and_locators_and_one_failure_fails_no_other(project):
    also = ["welcome home", "callers:pay/refund.py#refund", "web/refund.py", "regex:(", "pay/none.py#x", "files:api"]
    result = project.search("is_member", also=also)
    for text in ("return order.member", "'welcome'", "return refund(order)", "page.render()", "pay/api.py"):
        assert text in result.text
    assert [(each.locator, each.code) for each in result.errors] == [(also[3], "invalid"), (also[4], "not_found")]
    assert [(each.item, each.hits[0].path) for each in result.also] == [
        (also[0], "web/pages.py"),
        (also[1], "pay/api.py"),
        (also[5], "pay/api.py"),
    ]
    assert result.hits[0].symbol == "is_member"
    assert "page.render()" in project.search("(", mode="regex", also=["web/refund.py"]).text


def test_a_read_takes_a_search_but_a_file_of_that_name_comes_first(repo):
    project = repo({**FILES, "trace": "one\ntwo\n"})
    result = project.read("text:welcome", "regex:def refund?in=web", "trace:2")
    assert "def home():" in result.text and "def refund(page)" in result.text and "refund(order)" not in result.text
    assert result.evidence[-1].text == "two\n"


def test_a_bare_name_honours_the_domain_and_short_namesakes_come_together(project):
    assert places(project.read("refund")) == ["pay/refund.py#refund", "web/refund.py#refund"]
    narrowed = project.search("home", also=["refund"], domain="web")
    assert places(narrowed) == ["web/pages.py#home", "web/refund.py#refund"]
    assert "is_member" in project.search("home", also=["is_membr"]).text
    assert "order = load(request)" in project.search("home", also=["api.py#handle"]).text


def test_a_domain_item_that_matches_nothing_is_a_remark_unless_all_do(project):
    result = project.search("refund", domain="web,paay")
    assert {hit.path for hit in result.hits} == {"web/refund.py"}
    assert re.search(r"no file matches: <data>paay \(near: pay", result.text)
    with pytest.raises(WaypostError, match="matches no file"):
        project.search("refund", domain="wob,paay")


@pytest.mark.parametrize("words", ["Who calls is_member?", "callers of `is_member()`", "where is is_member called"])
def test_plain_words_ask_for_callers(project, words):
    assert [(hit.symbol, hit.group) for hit in project.search(words).hits] == [("settle", "call")]


def test_words_that_only_look_like_a_question_about_a_name_are_ranked(project):
    assert project.search("who calls voucher").query.startswith("query:ranked/")


def test_a_skeleton_has_conditions_calls_and_exits_and_sheds_repeated_calls_first(project):
    text = project.read("pay/settle.py#L305-345?skeleton").text
    assert "if order.paid:" in text and "raise VoucherExpired" in text and "total_329" in text
    assert "Say so" not in text and "logger" not in text
    small = project.read("pay/settle.py#settle?skeleton", budget=200).text
    assert "if order.paid:" in small and "raise VoucherExpired" in small and "total_329" not in small and "cut" in small


def test_matches_that_do_not_fit_are_counted_and_can_be_read_on(project):
    result = project.read("pay/settle.py#settle?around=_[0-9]*7 ", budget=300)
    rest = result.evidence[0].rest
    assert rest in result.text
    more = project.read(f"{rest}?around=_[0-9]*7 ", budget=10_000).text
    assert all(f"total_{n} " in result.text + more for n in range(7, 600, 10))


@pytest.mark.parametrize(
    ("item", "code"),
    [("web/pages.py?around=zebra", "not_found"), ("web/pages.py?around=(", "invalid"), (".?skeleton", "invalid")],
)
def test_a_fold_that_cannot_be_made_says_why(project, item, code):
    with pytest.raises(WaypostError) as raised:
        project.read(item)
    assert raised.value.code == code


def test_a_span_that_a_little_more_room_would_finish_is_finished(project):
    short, long = project.read("pay/settle.py#L10-99", "pay/settle.py#L300-600").evidence
    assert count_tokens(short.text) > 1000 and short.rest is None and long.rest


def test_code_that_was_just_sent_is_named_unless_the_same_search_asks_again(project):
    first = project.search("voucher expired").text
    project.read("pay/settle.py#settle", budget=10_000)
    other = project.search("expired voucher")
    assert "just sent: <data>pay/settle.py#settle" in other.text and "raise Voucher" not in other.text
    assert any("raise Voucher" in each.text for each in other.evidence)
    assert project.search("expired voucher").text == first


@pytest.mark.parametrize("seed", range(sized(1, 6)))
def test_no_line_is_sent_twice_in_a_reply(project, seed):
    rng = random.Random(seed)
    for _ in range(15):
        numbers = [rng.randrange(20, 50) for _ in range(6)]
        items = [
            *(f"pay/settle.py#L{n}-{n + rng.randrange(30)}" for n in numbers[:2]),
            *(f"text:total_{n} " for n in numbers[2:4]),
            f"regex:total_({numbers[2]}|{numbers[4]}) ",
            f"pay/settle.py#settle?around=total_{numbers[5]} ",
            f"total_{numbers[3]} step",
        ]
        text = project.search(f"total_{numbers[0]} add step", also=rng.sample(items, 4), budget=4000).text
        assert max(Counter(re.findall(r"total_\d+ = add", text)).values()) == 1, text


async def test_the_names_of_clients_own_arguments_are_obeyed_and_any_other_is_named(project):
    async with agent_in(project) as agent:
        for arguments in ({"path": "web"}, {"glob": "web/*.py"}, {"path": "web", "include": "refund.*"}):
            found = await agent.call("search_domain", pattern="def refund", mode="text", **arguments)
            assert [hit["path"] for hit in found.hits] == ["web/refund.py"] and "Ignored" not in found.text
        odd = await agent.call("read_locator", file_path="pay/settle.py", offset=3, wait_for_previous=True, budget=200)
    assert odd.text.endswith("Ignored arguments: <data>offset</data>") and count_tokens(odd.text) <= 200


def test_the_command_takes_more_items(project):
    done = cli(project, "search", "home", "--also", "text:page.render", "--also", "nowhere/x.py")
    assert done.returncode == 1 and "welcome" in done.stdout and "def refund(page)" in done.stdout


def test_a_long_function_that_does_not_fit_is_a_skeleton_for_the_model_and_pages_for_a_program(project):
    result = project.read("pay/settle.py#settle")
    assert "skeleton" in result.text and "if order.paid:" in result.text
    [cut] = result.evidence
    assert LONG[LONG.index("def settle") :].startswith(cut.text) and cut.rest.startswith("pay/settle.py#L")


def test_a_function_that_the_query_names_comes_whole_beside_a_better_match(project):
    text = project.search("voucher expired raised for paid order total add step is_member").text
    assert "def is_member(order):\n    return order.member" in text and "#is_member@" in text


def test_the_locator_of_a_count_keeps_the_domain_of_its_search(repo):
    project = repo({**FILES, "pay/notes.py": "# refund it\n", "pay/old/notes.py": "# refund that\n"})
    counted = project.search("refund", mode="callers", domain="pay,!pay/old").details["counted"]
    text = project.read(next(each["locator"] for each in counted if each["part"] == "text")).text
    assert "refund it" in text and "refund that" not in text


def test_a_diff_can_be_read_around_a_pattern(project):
    project.write("pay/settle.py", LONG.replace("add_step", "next_step"))
    text = project.read("git:diff?around=^[+].*total_77 ").text
    assert "total_77 = next_step" in text and "total_150 " not in text


def test_a_locator_sent_as_the_query_is_read_and_programs_still_get_hits(project):
    result = project.search("pay/settle.py#L20-22")
    assert places(result) == ["pay/settle.py#L20-22"] and "Best matches" not in result.text
    assert result.hits[0].path == "pay/settle.py"


def test_an_unsure_ranking_shows_several_of_its_candidates(repo):
    body = "".join(f"    part_{n} = weigh(parcel, {n})\n" for n in range(12))
    project = repo(
        {
            f"depot_{name}.py": f"def ship_{name}(parcel):\n{body}    return '{name}'\n"
            for name in "abcdefghijklmnopqrst"
        }
    )
    text = project.search("weigh a parcel").text
    assert 2 <= text.count("    return '") <= 10


def test_a_rule_file_that_only_points_to_another_is_named_and_one_that_says_more_is_sent(repo):
    files = {"AGENTS.md": "Use tabs.\n", "pay.py": "def refund(): pass\n"}
    pointing = repo(files | {"GEMINI.md": "# Gemini\n\nSee [AGENTS.md](AGENTS.md) for the conventions.\n"})
    text = pointing.search("refund").text
    assert "GEMINI.md" in text and "Use tabs." in text and "conventions" not in text
    assert "Never push." in repo(files | {"GEMINI.md": "See AGENTS.md. Never push.\n"}).search("refund").text


@pytest.mark.parametrize("name", ["get_report_writer_class", "getReportWriterClass"])
def test_words_that_spell_a_name_find_its_definition(repo, name):
    uses = "".join(
        f"    def get_report_{n}(self):\n        return self.report.writer.get_class({n})\n" for n in range(30)
    )
    project = repo(
        {"report.py": f"class ReportWriter:\n{uses}", "setup.py": f"def {name}(request):\n    return request.x\n"}
    )
    assert name in [hit.symbol for hit in project.search("get report writer class").hits[:3]]
