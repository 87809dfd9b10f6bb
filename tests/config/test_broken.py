"""A broken config is explained, keeps what is valid, and never lifts a deny."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from waypost.config.loading import MAX_CONFIG_BYTES, Configs
from waypost.config.place import Place
from waypost.config.reading import read_config

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.fixture
def load(repo):
    return lambda text: Configs(repo({"waypost.yaml": text}, git=False).root).at()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\ndomians: {}", ":2: domians: unknown key. Did you mean `domains`?"),
        ("domains:\n  pay:\n    path: a", ":3: domains.pay.path: unknown key. Did you mean `paths`?"),
        ("stop:\n  token: 5", ":2: stop.token: unknown key. Did you mean `tokens`?"),
        ("stop:\n  zzz: 5", ":2: stop.zzz: unknown key. Use one of: tokens, barren_reads"),
        ("stop:\n  tokens: many", ":2: stop.tokens: write a whole number"),
        ("stop: {tokens: 0}", ":1: stop.tokens: it must be greater than or equal to 1"),
        ("freshness: loose", ":1: freshness: it must be 'precise' or 'strict'"),
        ("version: 2", ":1: version: this Waypost reads version 1"),
        ("domains: [a, b]", ":1: domains: write names with values"),
        ("domains:\n  a,b: {}", ":2: domains.a,b: a name starts with"),
        ("domains:\n  a:\n    ignore: x", ":3: domains.a.ignore: this key belongs at the top level"),
        (
            "risks:\n  a:\n    patterns:\n      - ok\n      - '('",
            ":5: risks.a.patterns: this is not a regular expression",
        ),
        ("risks: {a: {patterns: '((a{999}){999}){999}'}}", "counted repeats"),
        ("constitution: ../x.md", ":1: constitution: a path cannot leave"),
        ("sources: {jira: {uri: 'https://a.example'}}", "sources.jira.uri: unknown key. Did you mean `url`?"),
        ("sources: {jira: {url: 'https://u:hunter2@a.example'}}", "must not hold credentials"),
        ("sources: {notion: {api_token: hunter2}}", "credentials do not belong here"),
        ("sources: {jira: {token_env: hunter2-x}}", "never the token itself"),
        ("ignore: [a]\nversion: 1\nignore: [b]", ":3: duplicate key `ignore`, first on line 1"),
        ("domains:\n  a: {}\n  a: {}", ":3: duplicate key `a`"),
        ("version: 1\nignore: [a\n\nstop: {}", ":2: this is not valid YAML"),
        ("ignore:\n  - **/x", ":2: YAML takes a leading * for an alias"),
        ("ignore:\n  - !x/**", ":2: YAML takes a leading ! for a tag"),
        ("ignore: !!python/object/apply:os.getcwd []", "for a tag"),
        ("stop:\n\ttokens: 1", ":2: YAML does not allow a tab"),
        ("version: 1\n<<<<<<< HEAD\nignore: a\n=======\n", ":2: there is a merge conflict"),
        ("just words", ":1: the file must hold keys with values"),
        ("version: 1\nignore: \x01", ":2: there is a control character"),
        pytest.param(BOMB, "more than 20,000 values", id="alias bomb"),
        pytest.param("deny:\n" + "".join(f"- a{n}{'{a,b}' * 9}\n" for n in range(200)), "20,000 values", id="braces"),
        ("ignore: &a [*a]", "an alias holds itself"),
        pytest.param("ignore: " + "[" * 100_000, "nest more than 16 deep", id="deep"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), "larger than 512 KiB", id="large"),
        (b"\x00\x01\x02\xff" * 9, "the file is binary"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_its_cure(load, text, message):
    problem = load(text).problems[0]
    assert problem.startswith("waypost.yaml:")
    assert message in problem
    assert "hunter2" not in problem


def test_what_is_valid_stays_in_force(load):
    config = load("domains:\n  a: {paths: [a/**, [x], ../b, c/**], sumary: x}\n  b: 5\nchecks: {tests: pytest}")
    assert len(config.problems) == 4
    assert ({name: domain.paths for name, domain in config.domains.items()}, config.checks) == (
        {"a": ("a/**", "c/**")},
        {"tests": "pytest"},
    )


def test_a_mistake_never_makes_a_safeguard_weaker(load):
    config = load(
        "stop: {require_task: ture}\nrisks: {data: {approve: maybe}}\nscopes: {s: {paths: [src, '!../src/keys']}}\n"
        "sources: {web: {alow: 'https://a.example'}}"
    )
    assert (config.stop.require_task, config.risks[0].approve, config.scopes, config.sources) == (True, True, {}, {})


@pytest.mark.parametrize(
    "text",
    [
        'deny: ["secret/**"]\ndomains: [unclosed',
        'domains: "unclosed\ndeny:\n- secret/**\n- other',
        'deny: ["secret/**"\nversion: 1',
        'deny: ["secret/**',
        'deny: ["other/**" "secret/**"]',
        "deny: [**/*.pem, secret/**]",
        "deny:\n\t- secret/**",
        "deny:\n  - other\n   - secret/**\nx: [",
        "deny: [other]\ndeny: [secret/**]",
        "deny: [secret/**]\ndeny: [other]",
        "deny: [secret/**]\nversion: 7",
        "denny: [secret/**]",
        "Deny: secret/**",
        "deny_paths: [secret/**]",
        "domains:\n  a:\n    deny: [secret/**]",
        "deny: {paths: [secret/**]}",
        "deny: [[secret/**]]",
        "deny = ['secret/**']",
        "deny\n  - secret/**",
        "- deny: [secret/**]",
        '{"deny": ["secret/**"], "x": }}',
        "deny: [secret/**, '!secret/a.txt']",
        "version: 1\n---\ndeny: [secret/**]",
        "<<<<<<< HEAD\ndeny: [other]\n=======\ndeny: [secret/**]\n>>>>>>> theirs",
        pytest.param(f"{BOMB}deny: [secret/**]", id="alias bomb"),
    ],
)
def test_a_file_that_is_broken_at_first_sight_still_denies_what_it_meant_to(load, text):
    config = load(text)
    assert config.problems
    assert config.denies("secret/a.txt")
    assert not config.denies("src/app.py")


@pytest.mark.parametrize("text", ["x: &keys [secret]\ndeny: *keys\ny: [", "deny: [", b"\x00\x01\x02\xff" * 9])
def test_a_deny_that_cannot_be_made_out_closes_its_folder_but_not_the_file(repo, text):
    config = Configs(repo({"pkg/waypost.yaml": text}, git=False).root).at("pkg/a.py")
    assert [config.denies(path) for path in ("pkg/a.py", "pkg/waypost.yaml", "a.py")] == [True, False, False]
    assert config.closed_by("pkg/a.py") == "pkg/waypost.yaml"
    assert "nothing else in its folder is served" in config.problems[-1]


def test_a_config_that_links_out_of_the_repository_is_not_read(repo):
    project, outside = repo({"a.py": ""}), repo({"private.yaml": "hunter2: x"}, git=False)
    (project.root / "waypost.yaml").symlink_to(outside.root / "private.yaml")
    config = Configs(project.root).at()
    assert config.denies("a.py")
    assert "hunter2" not in "".join(config.problems)


def test_a_link_to_nothing_is_a_broken_config(repo):
    project = repo({"a.py": ""}, git=False)
    (project.root / "waypost.yaml").symlink_to("shared/waypost.yaml")
    configs = Configs(project.root)
    assert configs.at().denies("a.py")
    project.write("shared/waypost.yaml", "deny: b.py")
    assert (configs.at().denies("a.py"), configs.at().denies("b.py")) == (False, True)


def test_a_deny_outlives_broken_edits_and_restarts_until_a_valid_file_lifts_it(repo):
    project = repo({"waypost.yaml": "deny: [secret]\nignore: [big]"}, git=False)
    assert Configs(project.root).at().denies("secret/a")
    project.write("waypost.yaml", "{{{")
    assert Configs(project.root).at().ignores("big/a")
    for text in ("deny: [new", "verison: 1", "}"):
        project.write("waypost.yaml", text)
        config = Configs(project.root).at()
        assert [config.denies(path) for path in ("secret/a", "new/a", "a.py")] == [True, True, False]
    project.write("waypost.yaml", "version: 1")
    assert not Configs(project.root).at().denies("secret/a")


def test_with_both_names_present_both_deny(repo):
    config = Configs(repo({"waypost.yaml": "deny: a", "waypost.yml": "deny: b"}, git=False).root).at()
    assert config.denies("a") and config.denies("b")
    assert "also a waypost.yaml" in config.problems[0]


def test_a_config_loads_where_no_state_can_be_saved(load, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WAYPOST_HOME", str(tmp_path / "file"))
    assert load("deny: [secret").denies("secret/a")


NOISE = st.lists(
    st.sampled_from(
        [
            *"[]{}:,'\"&*!|>#-\\\t\n ",
            "\n  ",
            ": ",
            "a",
            "5",
            "<<",
            "\nsources:",
            "\ndomains:",
            "\nstop:",
            "paths:",
            "!!int ",
        ]
    ),
    max_size=14,
).map("".join)


@settings(max_examples=3 * settings().max_examples)
@given(before=NOISE, after=NOISE, deny=st.sampled_from(['deny: ["secret/**"]', "deny:\n  - secret/**"]))
def test_no_damage_around_a_deny_goes_unreported_and_lifts_it(tmp_path_factory, before, after, deny):
    source = tmp_path_factory.getbasetemp() / f"{before}{after}".encode().hex()[:200] / "waypost.yaml"
    file = read_config(source, Place(), f"{before}\n{deny}\n{after}".encode())
    # A valid file may mean something else: an indented word continues the last glob.
    assert file.denies("secret/a") or not file.problems
