from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost import WaypostError
from waypost.model.globs import Globs, literal, split_patterns


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("*.py", ["a.py", "x/y/a.py"], ["a.pyc", "apy"]),
        ("/src", ["src", "src/a/b.py"], ["x/src/a.py", "srcs/a.py"]),
        ("src/*.py", ["src/a.py"], ["src/x/a.py"]),
        ("src/**/*.py", ["src/a.py", "src/x/y/a.py"], ["lib/src/a.py"]),
        ("**/migrations/**", ["migrations/1.py", "a/migrations/b/1.py"], ["a/migrations.py"]),
        ("src\\pay\\**", ["src/pay/a.py"], ["src/payroll/a.py"]),
        ("{src,lib}/**.{ts,tsx}", ["src/a.ts", "lib/x/a.tsx"], ["app/a.ts"]),
        ("app/(site)/[id]", ["app/(site)/[id]/page.tsx", "app/(site)/i"], ["app/site/x"]),
        ("v[!0-4].txt", ["v7.txt"], ["v3.txt"]),
        ("Bücher/**", ["Bu\u0308cher/a.md"], ["Bucher/a.md"]),
        ("*a*b*c", ["abc", "xaxbxbxc"], ["acb", "a/b/c"]),
    ],
)
def test_a_pattern_matches_what_its_author_means(pattern, matching, others):
    globs = Globs.of([pattern])
    assert [path for path in matching + others if globs.matches(path)] == matching


@given(st.lists(st.text("ab*?[]{},!-^()\\", min_size=1, max_size=8), min_size=1, max_size=3).map("/".join))
def test_the_literal_pattern_of_a_path_matches_it(path):
    assert Globs.of([literal(path)]).matches(path)


@given(st.text("ab*?[]{},!-^/\\.", max_size=16))
def test_any_pattern_compiles_and_never_matches_a_name_made_of_other_letters(pattern):
    assert not Globs.of([f"q{pattern.replace('/', '').replace(chr(92), '')}"]).matches("zz/zz")
    assert Globs.of([pattern, "zz"]).matches("zz/zz")


def matches_by_segments(segments, names):
    if not segments:
        return True
    if segments[0] == "**":
        return any(matches_by_segments(segments[1:], names[skipped:]) for skipped in range(len(names) + 1))
    return bool(names) and fnmatchcase(names[0], segments[0]) and matches_by_segments(segments[1:], names[1:])


SEGMENTS = st.lists(st.sampled_from(["a", "b", "c*", "*b", "?", "[ab]", "[!a]", "[a-c]"]), min_size=1, max_size=3).map(
    "".join
)


@given(
    st.lists(SEGMENTS | st.sampled_from(["*", "**"]), min_size=1, max_size=4),
    st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=4),
)
def test_a_pattern_means_what_fnmatch_makes_of_each_of_its_segments(segments, names):
    assert Globs.of(["/" + "/".join(segments)]).matches("/".join(names)) == matches_by_segments(segments, names)


def test_commas_inside_braces_do_not_split():
    assert split_patterns("a, {b,c}/d ,,!e") == ["a", "{b,c}/d", "!e"]


@pytest.mark.parametrize("pattern", ["{a,b}" * 11, "**/a/" * 7, "a" * 1001])
def test_a_pattern_past_the_limits_is_refused(pattern):
    with pytest.raises(WaypostError, match="glob"):
        Globs.of([pattern])
