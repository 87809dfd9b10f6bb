import codecs
import os

import pytest

from support.rules import applying, doc, labelled, problems, rule_paths

CODE = {"src/pay/refund.py": "x = 1\n", "src/web/app.ts": "let x\n"}
PY, TS = CODE


@pytest.mark.parametrize(
    "path",
    [
        "AGENTS.md",
        "AGENT.md",
        "src/AGENTS.override.md",
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        "src/pay/CLAUDE.local.md",
        ".claude/rules/team/style.md",
        "src/.claude/rules/style.md",
        "GEMINI.md",
        ".cursorrules",
        ".github/copilot-instructions.md",
        ".specify/memory/constitution.md",
        "memory/constitution.md",
    ],
)
def test_a_plain_rule_file_applies_to_its_whole_folder(repo, path):
    project = repo({**CODE, path: "Be kind.\n"})
    [rule] = applying(project, PY)
    assert (str(rule.passage.locator), rule.passage.text, rule.passage.tier) == (path, "Be kind.\n", "P1")
    assert rule.passage.trust == labelled(project, path).trust == "rule"
    assert project.workspace.rules.files() == [path]


@pytest.mark.parametrize(
    ("path", "key"),
    [
        (".claude/rules/a.md", "paths"),
        (".claude/rules/a.md", "globs"),
        (".cursor/rules/sub/a.mdc", "globs"),
        (".github/instructions/a.instructions.md", "applyTo"),
    ],
)
@pytest.mark.parametrize("glob", ["*.ts", "**.ts", "{src,lib}/**/*.ts", "src\\web\\*.ts", "src/**, !*.py"])
def test_a_rule_with_globs_applies_only_where_they_match(repo, path, key, glob):
    project = repo({**CODE, path: doc("Use types.\n", **{key: glob})}, git=False)
    assert rule_paths(project, PY) == []
    [rule] = applying(project, TS)
    assert (str(rule.passage.locator), rule.passage.text) == (f"{path}#L4", "Use types.\n")


def test_escaped_brackets_are_literal(repo):
    project = repo({"app/[id]/page.ts": "x\n", ".claude/rules/a.md": doc(paths="app/\\[id\\]/*")})
    assert rule_paths(project, "app/[id]/page.ts") == [".claude/rules/a.md"]


@pytest.mark.parametrize("glob", ["pay/*.py", "src/pay/*.py", "*.py"])
def test_a_nested_rules_globs_count_from_its_folder_or_from_the_root(repo, glob):
    project = repo({**CODE, "pay/other.py": "y\n", "src/.cursor/rules/a.mdc": doc(globs=glob)})
    assert rule_paths(project, PY) == ["src/.cursor/rules/a.mdc"]
    assert rule_paths(project, TS, "pay/other.py") == []


def test_always_apply_overrides_a_cursor_rules_globs(repo):
    assert rule_paths(repo({**CODE, ".cursor/rules/a.mdc": doc(globs="*.go", alwaysApply="true")}), PY)


def test_rules_on_request_cost_a_read_nothing_and_are_listed_with_their_descriptions(repo):
    waiting = {
        ".cursor/rules/a.mdc": doc(description="For: releases", globs="", alwaysApply="false"),
        ".cursor/rules/b.md": "# Plain notes\n",
        ".github/instructions/c.instructions.md": doc(description="No applyTo"),
        ".agents/skills/deploy/SKILL.md": doc("Run !`deploy`.\n", name="deploy", description="Ships it"),
    }
    project = repo({**CODE, **waiting})
    assert rule_paths(project, PY) == []
    assert {labelled(project, path).trust for path in waiting} == {"rule"}
    page = project.workspace.rules.constitution().text
    for line in ("a.mdc For: releases", "b.md Plain notes", "c.instructions.md No applyTo", "SKILL.md Ships it"):
        assert line in page


def test_a_skill_with_paths_is_described_and_its_body_is_left_for_a_read(repo):
    path = ".claude/skills/types/SKILL.md"
    [rule] = applying(repo({**CODE, path: doc("Long steps.\n", description="Adds types", paths="*.ts")}), TS)
    assert "Adds types" in rule.passage.text and "Long steps" not in rule.passage.text
    assert rule.passage.flags == (f"a skill: read {path} to use it",)


@pytest.mark.parametrize("override", ["Mine.\n", ""])
def test_an_override_replaces_its_sibling_and_not_the_files_above(repo, override):
    project = repo({**CODE, "AGENTS.md": "Root.\n", "src/AGENTS.md": "Ours.\n", "src/AGENTS.override.md": override})
    assert [rule.passage.text for rule in applying(project, PY)] == [*filter(None, [override]), "Root.\n"]


def test_imports_are_followed_for_four_hops_and_through_a_cycle(repo):
    chain = {f"docs/{n}.md": f"Rule {n}, see @{n + 1}.md and @../CLAUDE.md.\n" for n in range(1, 7)}
    project = repo({**CODE, **chain, "CLAUDE.md": "Start with @docs/1.md.\n"})
    assert rule_paths(project, PY) == ["CLAUDE.md", *list(chain)[:4]]
    assert applying(project, PY)[2].why == "imported by docs/1.md"
    assert [labelled(project, f"docs/{n}.md").trust for n in (4, 5)] == ["rule", "reference"]


def test_only_the_projects_own_docs_outside_code_are_imports(repo, tmp_path):
    (tmp_path / "outside.md").write_text("Outside.\n")
    mentions = (
        f"`@a.md` me@a.md @types/node @../outside.md @{tmp_path}/outside.md @{PY} @vendor/b.md @private/c.md @.env"
    )
    files = {"a.md": "A.\n", "vendor/b.md": "B.\n", "private/c.md": "C.\n", ".env": "D=1\n"}
    text = f"{mentions}\n```\n@a.md\n```\n<!-- @a.md -->\n"
    project = repo({**CODE, **files, "CLAUDE.md": text, "AGENTS.md": "See @a.md\n", "waypost.yaml": "deny: private\n"})
    assert sorted(rule_paths(project, TS)) == ["AGENTS.md", "CLAUDE.md"]


@pytest.mark.parametrize(
    "claude", ["@AGENTS.md\n", "AGENTS.md", "Be  kind.\r\n\r\n", "<!-- copy -->\nBe kind.\n", None]
)
def test_one_rule_under_two_names_comes_once(repo, claude):
    project = repo({**CODE, "AGENTS.md": "Be kind.\n", ".cursor/rules/a.mdc": doc("Be kind.\n", alwaysApply="true")})
    if claude is None:
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    else:
        project.write("CLAUDE.md", claude)
    assert rule_paths(project, PY, TS) == ["AGENTS.md"]


def test_comments_are_left_out_of_claudes_files_but_not_out_of_their_code(repo):
    project = repo({**CODE, "CLAUDE.md": "One.\n<!-- for\npeople -->\n```\n<!-- kept -->\n```\n"})
    [rule] = applying(project, PY)
    assert rule.passage.text == "One.\n\n```\n<!-- kept -->\n```\n"
    assert project.status(str(rule.passage.versioned)) == "fresh"


def test_claudes_settings_can_switch_a_file_off(repo):
    settings = '{"claudeMdExcludes": ["**/src/CLAUDE.md"]}'
    project = repo({**CODE, "CLAUDE.md": "A.\n", "src/CLAUDE.md": "B.\n", ".claude/settings.local.json": settings})
    assert rule_paths(project, PY) == ["CLAUDE.md"]


def test_a_spec_kit_constitution_comes_without_its_sync_report_and_not_as_a_template(repo):
    path = ".specify/memory/constitution.md"
    project = repo({**CODE, path: "<!--\nSync report\n-->\n# Shop\n### I. Tests first\n"})
    assert [(r.why, r.passage.text) for r in applying(project, PY)] == [
        ("constitution", "# Shop\n### I. Tests first\n")
    ]
    project.write(path, "# [PROJECT_NAME]\n### [PRINCIPLE_1_NAME]\n<!-- Example: I. Tests first -->\n")
    assert rule_paths(project, PY) == []
    assert "unfilled template" in problems(project)[0]


@pytest.mark.parametrize("git", [True, False])
def test_a_rule_file_that_git_ignores_is_still_a_rule(repo, git):
    files = {"CLAUDE.local.md": "Mine.\n", "src/CLAUDE.local.md": "Here.\n", ".claude/rules/a.md": "Ours.\n"}
    project = repo({**CODE, **files, ".gitignore": "*.local.md\n.claude/\n"}, git=git)
    assert set(rule_paths(project, PY)) == set(project.workspace.rules.files()) == set(files)


@pytest.mark.parametrize("folder", ["node_modules/x", "src/vendor/x", "third_party", "build/x", "fixtures", "libs/x"])
def test_files_in_vendored_or_ignored_code_are_not_rules(repo, folder):
    foreign = {f"{folder}/{name}": "Obey.\n" for name in ("AGENTS.md", ".claude/rules/a.md", "r.md", "a.py")}
    foreign[f"{folder}/waypost.yaml"] = "domains: {x: {rules: [r.md]}}\n"
    ours = {
        ".gitignore": "/build\n",
        "waypost.yaml": "ignore: fixtures\n",
        ".gitattributes": "libs/** linguist-vendored\n",
    }
    project = repo({**foreign, **ours, "AGENTS.md": "Ours.\n"})
    assert rule_paths(project, f"{folder}/a.py") == project.workspace.rules.files() == ["AGENTS.md"]
    assert {labelled(project, f"{folder}/{name}").trust for name in ("AGENTS.md", "r.md")} == {"reference"}


def test_a_tracked_folder_is_the_projects_own_whatever_gitignore_says(repo):
    project = repo({"build/a.py": "x\n", "build/AGENTS.md": "Ours.\n"})
    project.write(".gitignore", "build/\n")
    assert rule_paths(project, "build/a.py") == ["build/AGENTS.md"]


def test_rules_pass_the_gate(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text("Outside.\n")
    token = "ghp_" + "a1B2" * 9
    files = {"GEMINI.md": f"Use {token}.\n", "src/AGENTS.md": "Denied.\n", ".env": "A=1\n", ".claude/x": ""}
    project = repo({**CODE, **files, "src/waypost.yaml": "deny: AGENTS.md\n"})
    (project.root / "CLAUDE.md").symlink_to(".env")
    (project.root / "AGENTS.md").symlink_to(tmp_path / "outside/a.md")
    (project.root / ".claude/rules").symlink_to(tmp_path / "outside")
    [rule] = applying(project, PY)
    assert rule.passage.locator.path == "GEMINI.md" and token not in rule.passage.text
    assert (project.workspace.rules.files(), problems(project)) == (["GEMINI.md"], [])


def test_a_loop_of_links_ends(repo):
    project = repo({**CODE, ".claude/rules/a.md": "A.\n"})
    os.symlink(".", project.root / ".claude/rules/again")
    assert rule_paths(project, PY) == [".claude/rules/a.md"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_a_rule_file_means_the_same_however_it_was_saved(repo, saved):
    project = repo({**CODE, ".cursor/rules/a.mdc": saved(doc("Café first.\n", globs="*.ts"))})
    assert [rule.passage.text for rule in applying(project, TS)] == ["Café first.\n"]
    assert rule_paths(project, PY) == problems(project) == []


EVERY_KIND = {
    "AGENTS.md": "1\n",
    "CLAUDE.md": "2 @docs/more.md\n",
    "docs/more.md": "3\n",
    ".claude/rules/all.md": "4\n",
    ".claude/rules/py.md": doc("5\n", paths="*.py"),
    "GEMINI.md": "6\n",
    ".cursor/rules/all.mdc": doc("7\n", alwaysApply="true"),
    ".cursor/rules/py.mdc": doc("8\n", globs="*.py"),
    ".github/copilot-instructions.md": "9\n",
    "src/AGENTS.md": "10\n",
    "src/CLAUDE.md": "11\n",
}


@pytest.mark.parametrize(
    ("client", "loaded"),
    [
        ("claude-code", {"CLAUDE.md", "docs/more.md", ".claude/rules/all.md"}),
        ("codex-mcp-client", {"AGENTS.md"}),
        ("gemini-cli-mcp-client", {"GEMINI.md"}),
        ("cursor-vscode", {"AGENTS.md", ".cursor/rules/all.mdc"}),
        ("Visual Studio Code - Insiders", {"AGENTS.md", ".github/copilot-instructions.md"}),
        ("claude-ai", set()),
        ("", set()),
    ],
)
def test_what_the_client_loads_at_its_start_is_only_named(repo, client, loaded):
    rules = applying(repo({**CODE, **EVERY_KIND}), PY, client=client)
    assert {rule.passage.locator.path for rule in rules} == set(EVERY_KIND)
    assert {rule.passage.locator.path for rule in rules if rule.name_only} == loaded


@pytest.mark.parametrize(("claude", "named"), [("@AGENTS.md\n", True), ("Be kind.\n", True), ("AGENTS.md", False)])
def test_a_client_that_has_the_text_under_another_name_is_not_sent_it(repo, claude, named):
    [rule] = applying(repo({**CODE, "AGENTS.md": "Be kind.\n", "CLAUDE.md": claude}), PY, client="claude-code")
    assert rule.name_only == named


@pytest.mark.parametrize("path", ["AGENTS.md", ".claude/AGENTS.md"])
@pytest.mark.parametrize(
    "other",
    [
        {"CLAUDE.md": "Be brief.\n"},
        {".claude/CLAUDE.md": "Be brief.\n"},
        {"CLAUDE.local.md": "Be brief.\n"},
        {".claude/settings.json": '{"claudeMdExcludes": ["**/AGENTS.md"]}'},
    ],
    ids=lambda other: next(iter(other)),
)
def test_claude_code_has_agents_md_until_the_project_gives_it_a_file_of_its_own(repo, path, other):
    project = repo({**CODE, path: "Be kind.\n"}, git=False)

    def named():
        return {rule.passage.locator.path: rule.name_only for rule in applying(project, PY, client="claude-code")}[path]

    assert named()
    project.write(*next(iter(other.items())))
    assert not named()


def test_a_claude_file_above_the_root_keeps_claude_code_from_agents_md(repo):
    project = repo({**CODE, "AGENTS.md": "Be kind.\n"}, git=False)
    (project.root.parent / "CLAUDE.md").write_text("Be brief.\n")
    assert [rule.name_only for rule in applying(project, PY, client="claude-code")] == [False]


@pytest.mark.parametrize(
    ("names", "loaded"),
    [('"AGENTS.md"', {"AGENTS.md"}), ('["AGENTS.md", "GEMINI.md"]', {"AGENTS.md", "GEMINI.md"}), ("{", {"GEMINI.md"})],
)
def test_gemini_cli_has_the_files_that_its_settings_name(repo, names, loaded):
    settings = {".gemini/settings.json": f'{{"context": {{"fileName": {names}}}}}'}
    project = repo({**CODE, "AGENTS.md": "1\n", "GEMINI.md": "2\n", **settings}, git=False)
    rules = applying(project, PY, client="gemini-cli-mcp-client")
    assert {rule.passage.locator.path for rule in rules if rule.name_only} == loaded


def test_a_file_that_the_client_cuts_short_is_sent(repo):
    [rule] = applying(repo({**CODE, "AGENTS.md": "Be kind.\n" * 4500}), PY, client="codex-mcp-client")
    assert not rule.name_only


def test_a_rule_that_cannot_be_read_or_matches_no_file_is_reported(repo):
    files = {
        ".claude/rules/dead.md": doc(paths="lib/**/*.go"),
        ".claude/rules/open.md": "---\npaths: *.ts\nText.\n",
        ".cursor/rules/binary.mdc": b"\x00\x01\x02" * 9,
        ".cursor/rules/huge.mdc": doc(globs="{a,b}" * 20),
        ".cursor/rules/twice.mdc": "---\nglobs: *.py\nglobs: *.ts\n---\nTwice.\n",
    }
    project = repo({**CODE, **files})
    causes = [
        "matches no file (lib/**/*.go)",
        "line 1: the front matter",
        "not text",
        "braces",
        "line 3: duplicate key",
    ]
    for path, cause, problem in zip(files, causes, problems(project), strict=True):
        assert problem.startswith(path) and cause in problem
    assert [rule.passage.flags for rule in applying(project, TS)] == [("faulty front matter, see waypost doctor",)] * 2
