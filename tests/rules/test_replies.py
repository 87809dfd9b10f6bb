"""What the model is sent, through the whole workspace."""

import re

import pytest

from support.rules import doc
from waypost.render.tokens import count_tokens

CODE = {"src/pay/refund.py": "def refund(order):\n    return order.days < 30\n", "src/web/app.py": "x = 1\n"}
REFUND = "src/pay/refund.py"


def rules_in(result):
    return [each for each in result.evidence if each.trust == "rule"]


def test_a_rules_text_comes_once_is_named_always_and_comes_again_after_the_map(repo):
    project = repo({**CODE, "src/pay/AGENTS.md": "Amounts are in cents.\n"})
    first, second = project.read(REFUND), project.read(f"{REFUND}#refund")
    [rule] = rules_in(first)
    assert (rule.tier, rule.why_selected) == ("P1", "applies to src/pay/")
    assert "Amounts are in cents." in first.text
    assert rule.locator in second.text and "Amounts" not in second.text
    again = project.read(".", REFUND)
    assert "src/" in again.evidence[0].text and "Amounts are in cents." in again.text


def test_one_call_gives_the_map_and_the_rules_for_everything_again(repo):
    project = repo({**CODE, "AGENTS.md": "Never log a card number.\n"})
    project.read(REFUND)
    result = project.read(".", "waypost://constitution")
    assert [each.source_type for each in result.evidence] == ["map", "rule"]
    assert "Never log a card number." in result.text


def test_an_edited_rule_comes_again_at_once(repo):
    project = repo({**CODE, "AGENTS.md": "Use cents.\n"})
    project.read(REFUND)
    project.write("AGENTS.md", "Use euros.\n")
    assert [rule.text for rule in rules_in(project.read(REFUND))] == ["Use euros.\n"]


def test_a_rule_that_does_not_apply_costs_nothing(repo):
    project = repo(CODE)
    bare = project.read(REFUND).text
    project.close()
    project.write("src/web/AGENTS.md", "Web.\n")
    project.write(".cursor/rules/go.mdc", doc(globs="*.go"))
    project.write("waypost.yaml", "risks: {cache: {rules: [src/web/AGENTS.md]}}\n")
    assert project.read(REFUND).text == bare


HUGE = "# Builds\n" + "".join(f"Rule {n}: keep the build green and the docs short.\n" for n in range(1, 850))
DECLARED = {"waypost.yaml": "constitution: docs/all.md\n"}


@pytest.mark.parametrize("budget", [None, 10_000])
def test_a_huge_rule_leaves_room_for_the_nearest_and_never_grows_with_the_budget(repo, budget):
    project = repo({**CODE, **DECLARED, "docs/all.md": HUGE, "src/pay/AGENTS.md": "Amounts are in cents.\n"})
    result = project.read(REFUND, budget=budget)
    nested, cut = rules_in(result)
    assert len(HUGE) > 40_000 and nested.text == "Amounts are in cents.\n"
    assert cut.rest == f"docs/all.md#L{cut.end_line + 1}-850" and cut.rest in result.text
    assert count_tokens(result.text[result.text.index("<rule") :]) <= 500
    [rest] = project.read(cut.rest).evidence
    assert rest.trust == "rule" and rest.text.startswith(f"Rule {cut.end_line}:")


def test_a_rule_that_was_cut_is_not_taken_for_delivered(repo):
    project = repo({**CODE, **DECLARED, "docs/all.md": "\n".join(HUGE.split("\n")[:25])})
    assert rules_in(project.read(REFUND, budget=400))[0].rest
    again = project.read(REFUND, budget=400)
    assert "not yet sent whole" in again.text and not rules_in(again)
    assert "Rule 24:" in project.read(REFUND).text
    assert "Rule 24:" not in project.read(REFUND).text


@pytest.mark.parametrize(("path", "lines"), [("AGENTS.md", 12), ("src/pay/AGENTS.md", 60)])
def test_outside_a_task_a_long_or_repository_wide_rule_file_is_only_described(repo, path, lines):
    text = "\n".join(HUGE.split("\n")[:lines])
    project = repo({**CODE, path: text})
    first = project.read(REFUND)
    assert re.search(rf"{path}@\w+ \(about \d+ tokens on: Builds\)", first.text) and "Rule 1:" not in first.text
    assert [each.text.strip() for each in rules_in(first)] == [text]
    later = project.read(REFUND).text
    assert path in later and "Builds" not in later
    assert "Rule 1:" in project.read(path).text
    assert "Rule 1:" in project.workspace.start_task(f"Mend {REFUND}").text


@pytest.mark.process
def test_with_200_domains_and_500_rule_files_a_read_brings_only_its_own(repo):
    files = {f"src/d{n}/a.py": "x = 1\n" for n in range(200)}
    files |= {f"docs/d{n}.md": f"Contract {n}.\n" for n in range(200)}
    files |= {f".cursor/rules/r{n}.mdc": doc(f"Glob {n}.\n", globs=f"src/d{n}/*.py") for n in range(200)}
    files |= {f"src/d{n}/AGENTS.md": f"Folder {n}.\n" for n in range(100)}
    domains = "".join(f"  d{n}: {{paths: [src/d{n}], rules: [docs/d{n}.md]}}\n" for n in range(200))
    project = repo({**files, "waypost.yaml": f"domains:\n{domains}"})
    result = project.read("src/d17/a.py")
    assert [rule.text for rule in rules_in(result)] == ["Glob 17.\n", "Contract 17.\n", "Folder 17.\n"]
    assert set(re.findall(r"\b[dr](\d{1,3})[./]", result.text)) == {"17"}
    assert len(project.workspace.rules.files()) == 500
    assert count_tokens(project.read(".").text) <= 800


def test_a_lapsed_rule_is_never_listed_as_one_that_applies(repo):
    project = repo({**CODE, "AGENTS.md": doc("Fourteen days.\n", expires="2020-01-01")})
    for locator in (REFUND, f"{REFUND}#refund"):
        result = project.read(locator)
        assert "Fourteen" not in result.text and not rules_in(result)
        assert "expired 2020-01-01" in result.text and "Rules that apply" not in result.text


def test_a_rule_in_doubt_keeps_its_flag_when_it_is_only_named(repo):
    project = repo({**CODE, "AGENTS.md": doc("Thirty days.\n", covers=REFUND)})
    project.write(REFUND, "def refund(order):\n    return True\n")
    for locator in (REFUND, f"{REFUND}#refund"):
        assert "changed after it was written" in project.read(locator).text


def test_an_old_policy_and_an_old_design_rank_below_their_replacement_and_the_code(repo):
    window = "# Refund window\nThe refund window is {} days. A refund outside the refund window is refused.\n"
    project = repo(
        {
            "docs/refund-window.md": doc(window.format(14), effective="2020-01-01"),
            "docs/policy.md": doc("# Policy\nThe refund window is 30 days.\n", supersedes="refund-window.md"),
            "docs/refund-design.md": doc(window.format("set by `window_days()` in"), covers="src/pay/**"),
            REFUND: "def window_days():\n    return 14\n",
        }
    )
    project.write(REFUND, "def in_refund_window(order):\n    return order.days < 30\n")
    project.commit()
    result = project.search("refund window", limit=10)
    order = list(dict.fromkeys(hit.path for hit in result.hits))
    assert set(order[:2]) == {REFUND, "docs/policy.md"}
    assert set(order[2:]) == {"docs/refund-window.md", "docs/refund-design.md"}
    assert "superseded by docs/policy.md" in result.text and f"{REFUND} changed after" in result.text
    docs = project.read(*set(order) - {REFUND}).evidence
    assert {each.locator.partition("@")[0]: (*each.flags, each.tier) for each in docs} == {
        "docs/policy.md": ("P0",),
        "docs/refund-window.md": ("outdated: superseded by docs/policy.md", "P3"),
        "docs/refund-design.md": (
            f"outdated: {REFUND} changed after it was written",
            f"outdated: names symbols that are gone, {REFUND}#window_days",
            "P3",
        ),
    }
