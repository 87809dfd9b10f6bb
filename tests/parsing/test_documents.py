"""Documents have sections, data files have keys, and notebooks have cells."""

import json

import pytest

from waypost.index.parsing import parse_text
from waypost.index.parsing.keys import MAX_KEYS
from waypost.model.notebook import readable


def spans(path, text):
    return [(each.name, each.start, each.end) for each in parse_text(path, text).symbols]


def test_a_section_runs_to_the_next_heading_of_its_level():
    text = "---\ntitle: x\n---\n# Policy\n\nWindow\n------\n```sh\n# a comment\n```\n\n## Window\n\n# End\n"
    assert spans("a.md", text) == [("policy", 4, 12), ("window", 6, 10), ("window-1", 12, 12), ("end", 14, 14)]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("What's new in `v2.0`?", "whats-new-in-v20"),
        ("A & B ##", "a--b"),
        ("[Install](https://example.com) _now_", "install-now"),
        ("`__init__` and snake_case", "__init__-and-snake_case"),
        ("退款 Größe", "退款-größe"),
        ("Anything {#mine}", "mine"),
        ("C#", "c"),
    ],
)
def test_a_section_has_the_name_of_its_github_anchor(title, name):
    assert spans("a.md", f"## {title}\n") == [(name, 1, 1)]


@pytest.mark.parametrize(
    "text",
    ["#hashtag\n", "    # code\n", "- item\n---\n", "text\n\n---\n", "<!--\n# hidden\n-->\n", "````\n```\n# a\n````\n"],
)
def test_what_only_looks_like_a_heading_is_none(text):
    assert spans("a.md", text) == []


@pytest.mark.parametrize(
    "above",
    [
        "+++\n# a comment\ntitle = 'x'\n+++\n",
        "---\n标题: x\n---\n",
        "<!-- generated -->\n---\ntitle: x\n---\n",
        "- ```sh\n  # a comment\n  ```\n",
        "<pre>\n# a comment\n</pre>\n",
        "<!-- a --> b\n---\n",
        "<!-- never closed\n",
    ],
)
def test_front_matter_code_and_comments_neither_hold_a_heading_nor_hide_the_next(above):
    assert [name for name, _, _ in spans("a.md", f"{above}# Policy\n")] == ["policy"]


def test_restructuredtext_levels_follow_the_order_of_first_use():
    text = "=====\nGuide\n=====\n\n.. _use:\n\nUsing ``save()``\n================\n\nDeep\n~~~~\n\nMore\n====\n"
    expected = [("guide", 1, 14), ("using-save", 5, 11), ("deep", 10, 11), ("more", 13, 14)]
    assert spans("a.rst", text) == spans("docs/a.txt", text) == expected


def test_plain_text_stays_lines_even_with_an_underlined_title():
    assert parse_text("notes.txt", "Shopping\n--------\nmilk\n").language == ""


def test_yaml_keys_are_dotted_through_lists_and_documents():
    text = "db:\n  pool: 5\n  # about steps\nsteps:\n  - plain\n  - run: |\n      a\n      b\n---\ndb: {url: x}\n"
    assert spans("a.yml", text) == [
        ("db", 1, 2),
        ("db.pool", 2, 2),
        ("steps", 4, 8),
        ("steps.1", 6, 8),
        ("steps.1.run", 6, 8),
        ("db", 10, 10),
        ("db.url", 10, 10),
    ]


def test_a_templated_yaml_file_keeps_its_keys():
    text = "{{- if .on }}\nspec:\n  name: {{ .name }}-x\n  {{- end }}\n  size: 1\n"
    assert spans("a.yaml", text) == [("spec", 2, 5), ("spec.name", 3, 3), ("spec.size", 5, 5)]


def test_json_may_have_comments_and_trailing_commas():
    parse = parse_text("tsconfig.json", '{\n // why\n "a": {\n  "b": ",}", /* c */\n },\n}\n')
    assert [(each.name, each.start, each.end) for each in parse.symbols] == [("a", 3, 5), ("a.b", 4, 4)]
    assert not parse.problem


def test_toml_tables_and_their_arrays_are_keys():
    text = '[tool."a b"]\nx.y = 1\n\n# next\n[[bin]]\nn = 1\n[[bin]]\n[bin.env]\n'
    assert spans("a.toml", text) == [
        ("tool.a b", 1, 2),
        ("tool.a b.x.y", 2, 2),
        ("bin.0", 5, 6),
        ("bin.0.n", 6, 6),
        ("bin.1", 7, 7),
        ("bin.1.env", 8, 8),
    ]


def test_a_huge_data_file_loses_its_deepest_keys_and_says_so():
    parse = parse_text("a.json", json.dumps({"rows": {f"k{n}": n for n in range(MAX_KEYS)}, "last": 1}))
    assert [each.name for each in parse.symbols] == ["rows", "last"]
    assert "level 1" in parse.problem


def notebook(*cells):
    return json.dumps({"cells": cells, "nbformat": 4})


def test_a_notebook_shows_its_sources_and_not_its_outputs():
    plot = {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo" * 999}}
    code = {"cell_type": "code", "source": ["%time\n", "def draw():\n", "    plot()"], "outputs": [plot]}
    text = readable(notebook({"cell_type": "markdown", "source": "# Title"}, code))
    assert text == (
        "# %% cell 1 [markdown] 1 line\n# Title\n\n"
        "# %% cell 2 [code] 3 lines\n%time\ndef draw():\n    plot()\n# [output: image/png]\n"
    )
    assert spans("a.ipynb", text) == [("cell-1", 1, 2), ("cell-2", 4, 8), ("draw", 6, 7)]


def test_a_cell_cannot_forge_another():
    forger = {"cell_type": "markdown", "source": "a\n\n# %% cell 2 [code] 9 lines\nb"}
    text = readable(notebook(forger, {"cell_type": "code", "source": ""}))
    assert spans("a.ipynb", text) == [("cell-1", 1, 5), ("cell-2", 7, 7)]


@pytest.mark.parametrize("raw", ["", "{", "[]", "3", '"cells"', '{"cells": 1}', '{"cells": [1]}', "[" * 100_000])
def test_text_that_is_no_notebook_is_told_apart(raw):
    assert readable(raw) is None
