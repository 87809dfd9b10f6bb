"""Atlassian's three formats keep their meaning as Markdown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.services import adf, node, rich_adf
from waypost.model.locator import Locator
from waypost.sources.outside.item import Item, Part
from waypost.sources.outside.layout import lay_out
from waypost.sources.outside.markup.adf import from_adf
from waypost.sources.outside.markup.markdown import without_comments
from waypost.sources.outside.markup.storage import from_storage
from waypost.sources.outside.markup.wiki import from_wiki


def test_adf_keeps_what_stands_only_in_attributes():
    assert from_adf(rich_adf()).split("\n\n") == [
        "## Scope",
        "**Ask** @Bo by 2026-03-01\n[BLOCKED]:warning:[policy](https://example.com/p) https://example.com/c",
        "- outer\n  3. third",
        "- [x] ship",
        "````python\n# no heading\n```\n````",
        "> [warning]\n> Careful",
        "|Plan|Days|\n|-|-|\n|Pro|14\\|30|\n|Pro|60|",
        "[attachment: flow.png]",
    ]


def test_an_unknown_adf_node_gives_its_children_or_its_name():
    assert from_adf(adf(node("future", node("paragraph", "kept")), node("widget"))) == "kept\n\n[widget]"
    assert from_adf(adf()) == ""


@pytest.mark.parametrize(
    ("wiki", "markdown"),
    [
        ("h2. Scope\r\n# one\r\n#* two", "## Scope\n1. one\n   - two"),
        ("*bold* _slanted_ -struck- {{a_b*c*}} {*}so{*}", "**bold** *slanted* ~~struck~~ `a_b*c*` **so**"),
        ("snake_case_name, 2 * 3 * 4, re-try-ing, --dry-run -v, __init__", None),
        ("https://example.com/_a_/-b-", None),
        (
            "[policy|https://example.com/p] [~bo] !flow.png|width=9!",
            "[policy](https://example.com/p) @bo [attachment: flow.png]",
        ),
        ("Run:{code:python}\n# *x*\n{code}", "Run:\n\n```python\n# *x*\n```"),
        ("{quote}said *so*{quote}", "> said **so**"),
        ("{panel:title=Note|bgColor=#fff}{color:red}Hot{color}{panel}", "**Note**\nHot"),
        ("||A||B||\n|[x|https://example.com]| |", "|A|B|\n|-|-|\n|[x](https://example.com)||"),
        ("||A||B||\n|one\n* x\n* y|two|\n|3|4|\nafter", "|A|B|\n|-|-|\n|one<br>- x<br>- y|two|\n|3|4|\nafter"),
        ("|a|b\nafter\nh2. Next", "|a|b|\n|-|-|\nafter\n## Next"),
        ("{{{}a_b{}}}, {{f\\{x\\}}} {{{code}}} \\{code}\nh2.Next", "`a_b`, `f{x}` `{code}` {code}\n## Next"),
        ("+*Criteria:*+\n*+Notes+* {+}so{+}", "**Criteria:**\n**Notes** so"),
        ("C++ and C++, a+b+c, +1 or +2, \\\\host\\share, ?a=1&copy=2", None),
        ("one \\\\ two\\\\\nthree &#91;0&#93; [Bo|~bo]", "one\ntwo\nthree [0] @bo"),
        ("{code:title=A.java|language=java}x{code}", "```java\nx\n```"),
    ],
)
def test_wiki_markup(wiki, markdown):
    assert from_wiki(wiki) == (markdown or wiki)


def macro(name, inner="", **parameters):
    given = "".join(f'<ac:parameter ac:name="{key}">{value}</ac:parameter>' for key, value in parameters.items())
    return f'<ac:structured-macro ac:name="{name}">{given}{inner}</ac:structured-macro>'


@pytest.mark.parametrize(
    ("storage", "markdown"),
    [
        (
            macro("code", "<ac:plain-text-body><![CDATA[if a > b && c:\n  <x>]]></ac:plain-text-body>", language="py"),
            "```py\nif a > b && c:\n  <x>\n```",
        ),
        (
            macro("warning", "<ac:rich-text-body><p>Hot</p></ac:rich-text-body>", title="Mind"),
            "> [warning] Mind\n>\n> Hot",
        ),
        (
            f"<p>{macro('status', title='DONE', colour='Green')} {macro('jira', key='PAY-1')}{macro('toc')}</p>",
            "[DONE] jira:PAY-1",
        ),
        (macro("children"), "[macro: children]"),
        (
            "<ac:task-list><ac:task><ac:task-id>1</ac:task-id><ac:task-status>complete</ac:task-status>"
            '<ac:task-body>Ship by <time datetime="2026-03-01" /></ac:task-body></ac:task></ac:task-list>',
            "- [x] Ship by 2026-03-01",
        ),
        (
            '<p><ac:link><ri:page ri:content-title="Policy" /></ac:link> &rarr; <ac:link><ri:user ri:username="bo" />'
            '</ac:link> <ac:image><ri:attachment ri:filename="a.png" /></ac:image></p>',
            "[Policy] → @bo [image: a.png]",
        ),
        ("<table><tbody><tr><th>A</th></tr><tr><td><p>1</p></td></tr></tbody></table>", "| A |\n| --- |\n| 1 |"),
        (
            '<table><tr><th>A</th><th>B</th><th>C</th></tr><tr><td rowspan="2">Pro</td><td>a|b<!-- c|d --></td>'
            '<td rowspan="2">EU</td></tr><tr><td>60</td></tr></table>',
            "| A | B | C |\n| --- | --- | --- |\n| Pro | a\\|b | EU |\n| Pro | 60 | EU |",
        ),
        ('<p><span style="text-decoration: line-through;">30</span> 10<sup>3</sup> days</p>', "~~30~~ 10^3 days"),
        (
            '<ac:macro ac:name="code"><ac:default-parameter>java</ac:default-parameter>'
            "<ac:plain-text-body><![CDATA[a\n b]]></ac:plain-text-body></ac:macro>",
            "```\na\n b\n```",
        ),
        (macro("jira", jqlQuery="project = PAY"), "[macro: jira project = PAY]"),
        (macro("drawio", diagramName="Flow"), "[macro: drawio Flow]"),
        (
            '<ac:link><ri:page ri:space-key="PAY" ri:content-title="Policy" /><ac:plain-text-link-body>'
            '<![CDATA[here]]></ac:plain-text-link-body></ac:link> <ac:link><ri:space ri:space-key="PAY" /></ac:link>',
            "[here: Policy] [PAY]",
        ),
    ],
)
def test_storage_format(storage, markdown):
    assert from_storage(storage) == markdown


def test_only_comments_outside_code_are_dropped():
    kept = "`<!-- a -->`\n```html\n<!-- b -->\n```\n<!-- never closed"
    assert without_comments(f"<!-- prompt\nmore -->\n{kept}") == kept


@given(st.lists(st.sampled_from([*"*_-+|[]!{}#\\\n ", "{code}", "{quote}", "h1. ", "{{", "}}", "word"])).map("".join))
def test_no_wiki_markup_loses_a_word(text):
    assert from_wiki(text).count("word") == text.count("word")


markdown = st.lists(st.sampled_from(["# A", "## body", "**B**", "---", "```", "", "text", "## comment-0"])).map(
    "\n".join
)


@given(markdown, st.lists(markdown, max_size=3), markdown)
def test_every_part_reads_back_and_none_but_the_discussion_changes_with_a_comment(body, comments, another):
    def parts(texts):
        thread = tuple(Part(f"comment-{number}", "Bo", text) for number, text in enumerate(texts))
        layout = lay_out(Item("1", "1", "Title", body, ("open",), comments=thread), lambda _: True)
        assert len({symbol.name for symbol in layout.symbols}) == len(layout.symbols)
        return {each.name: layout.passage(Locator("1", "x", name=each.name)).text for each in layout.symbols}

    before, after = parts(comments), parts([*comments, another])
    before.pop("discussion", None)
    assert before.items() <= after.items()
