"""Properties of the editor for JSON with comments."""

import contextlib
import json

from hypothesis import given
from hypothesis import strategies as st

from waypost.model import jsonc

WORDS = st.text('ab"\\/*,}\né', max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
OBJECTS = st.dictionaries(WORDS, VALUES, max_size=4)
GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", "\n\n  ", ' // note ,"}\n', "/* note ,\n] */", " /* note */ "])


@st.composite
def written(draw):
    """An object, and a text for it with comments between its own tokens and perhaps a trailing comma."""
    values = draw(OBJECTS)
    members = [f"{draw(GAPS)}{json.dumps(key)}: {json.dumps(value)}{draw(GAPS)}" for key, value in values.items()]
    tail = "," if values and draw(st.booleans()) else ""
    return values, f"{draw(GAPS)}{{{','.join(members)}{tail}{draw(GAPS)}}}{draw(GAPS)}"


@given(VALUES, st.sampled_from([None, 2]))
def test_plain_json_reads_as_it_does_in_the_standard_library(value, indent):
    assert jsonc.loads(json.dumps(value, indent=indent, ensure_ascii=False)) == value


@given(written(), WORDS, VALUES)
def test_put_changes_one_value_and_no_comment(document, key, value):
    values, text = document
    edited = jsonc.put(text, (key,), value)
    assert jsonc.loads(edited) == values | {key: value}
    assert edited.count("note") == text.count("note")


@given(written())
def test_drop_removes_one_value_and_no_comment(document):
    values, text = document
    for key in values:
        edited = jsonc.drop(text, (key,))
        assert jsonc.loads(edited) == {name: value for name, value in values.items() if name != key}
        assert edited.count("note") == text.count("note")


@given(OBJECTS, VALUES, st.sampled_from([None, 2, 4, "\t"]))
def test_drop_undoes_put_to_the_byte(values, value, indent):
    text = json.dumps(values, indent=indent)
    assert jsonc.drop(jsonc.put(text, ("new",), value), ("new",)) == text


@given(st.text('{}[]",:/*\\\n 1a', max_size=12))
def test_any_text_is_read_as_json_would_read_it_or_refused_with_a_place(text):
    with contextlib.suppress(ValueError):
        expected = json.loads(text)
        assert jsonc.loads(text + "\n// note") == expected
    try:
        jsonc.loads(text)
    except ValueError as error:
        assert "at line" in str(error)
