import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from waypost.model.markdown import MAX_LINES, read_front_matter


def read(text):
    return read_front_matter(text.split("\n"))


@pytest.mark.parametrize(
    "written",
    [
        "paths: **/*.ts, {src,lib}/**/*.js",
        "paths: **/*.ts,{src,lib}/**/*.js,",
        'paths: "**/*.ts, {src,lib}/**/*.js"',
        "paths: '**/*.ts', '{src,lib}/**/*.js'",
        "paths: [**/*.ts, {src,lib}/**/*.js]",
        'paths: ["**/*.ts", "{src,lib}/**/*.js"]  # both',
        'paths: [\n  "**/*.ts",  # types\n  "{src,lib}/**/*.js"\n]',
        "paths:\n  - **/*.ts\n  - '{src,lib}/**/*.js'",
        "paths:\n- **/*.ts # types\n\n# and scripts\n- {src,lib}/**/*.js",
        "paths:\n\t- **/*.ts\n\t- {src,lib}/**/*.js",
        "paths: >-\n  **/*.ts,\n  {src,lib}/**/*.js",
        "Paths : “**/*.ts”, “{src,lib}/**/*.js”",
        "  paths:**/*.ts, {src,lib}/**/*.js",
    ],
)
def test_every_way_to_write_a_list_gives_the_same_list(written):
    front = read(f"---\n{written}\n---\nBody")
    assert front.items("paths") == ("**/*.ts", "{src,lib}/**/*.js")
    assert front.problems == ()


@pytest.mark.parametrize("glob", ["[id]/page.tsx", "[ab]*.[ch]", "app/(site)/**", "docs/c#/*.cs"])
def test_a_glob_that_looks_like_syntax_is_one_glob(glob):
    assert read(f"---\nglobs: {glob}\n---").items("globs") == (glob,)


@pytest.mark.parametrize("value", ["", "[]", '""', "null", "~", "# none"])
def test_an_empty_value_is_an_empty_list(value):
    assert read(f"---\nglobs: {value}\nalwaysApply: false\n---").items("globs") == ()


@pytest.mark.parametrize("line", ["alwaysApply: true", 'alwaysApply: "true"', "always_apply: True # yes"])
def test_a_boolean_may_be_quoted(line):
    assert read(f"---\n{line}\n---").is_true("alwaysApply")


def test_a_description_may_hold_colons_and_apostrophes():
    assert read("---\ndescription: Use when: it's C# # why\n---").text("description") == "Use when: it's C#"


def test_nested_keys_are_not_top_level_keys():
    front = read("---\nmetadata:\n  status: draft\n  paths: a\nname: x\n---")
    assert (front.text("status"), front.items("paths"), front.text("name")) == ("", (), "x")


def test_a_comment_may_stand_above_the_front_matter():
    front = read("<!-- generated\nby a tool -->\n\n---\npaths: a\n---\nBody")
    assert (front.items("paths"), front.end) == (("a",), 6)


def test_text_between_horizontal_rules_is_body():
    assert read("---\nA paragraph.\n\n---\nMore").end == 0
    assert read("---\n---\nBody").end == 2


def test_a_duplicate_key_is_reported_with_both_lines_and_loses_nothing():
    front = read("---\npaths: a\nname: x\npaths: b\n---")
    assert front.problems == ("line 4: duplicate key, first given on line 2. Keep one of them.",)
    assert front.items("paths") == ("a", "b")


def test_an_alias_bomb_is_reported_and_never_expanded():
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 30)]
    front = read("\n".join(["---", "k0: &k0 [x]", *levels, "paths: *k29", "---"]))
    assert front.problems[0] == "line 2: YAML anchors and aliases are not read. Write the values out."
    assert front.items("paths") == ("*k29",)


def test_front_matter_that_never_ends_is_reported():
    for text in ("---\npaths: a\nBody", "---\n" + "a: b\n" * (MAX_LINES + 1) + "---"):
        assert "does not end" in read(text).problems[0]


PIECES = ["---", "\n", "\n", "paths", "a", ":", " ", "  ", "- ", "[", "]", "{", "}", ",", '"', "'", "#", "*", "&a", ">"]


@given(st.lists(st.sampled_from([*PIECES, "<!--", "-->", "\t", "\u2028"]) | st.text(max_size=3), max_size=60))
def test_any_text_is_read_without_a_failure_and_nothing_is_invented(pieces):
    text = "---\npaths: " + "".join(pieces) + "\n---\n"
    front = read(text)
    assert 0 <= front.end <= text.count("\n")
    assert all(item and all(word in text for word in item.split()) for item in front.items("paths"))
    assert all(problem.startswith("line ") for problem in front.problems)


GLOBS = st.lists(st.from_regex(r"(\*\*/)?([a-z]{1,4}/|\{a,b\}/|\[id\]/){0,2}\*?[a-z]{0,3}\.[a-z]{2}", fullmatch=True))


@given(GLOBS, st.booleans(), st.sampled_from([None, '"', "'"]), st.sampled_from([20, 200]))
def test_what_a_yaml_library_writes_reads_back(globs, flow, quote, width):
    block = yaml.dump(
        {"x": {"y": []}, "paths": globs}, default_flow_style=flow and None, default_style=quote, width=width
    )
    front = read(f"---\n{block}---\n")
    assert (front.items("paths"), front.problems) == (tuple(dict.fromkeys(globs)), ())
