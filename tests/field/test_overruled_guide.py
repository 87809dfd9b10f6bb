"""What overrules a guess about a file reaches the map, the rules, the risks and the label of a read."""

from support.rules import labelled

SAVE = "def store(order):\n    order.save()\n"


def test_the_map_follows_a_licence_and_the_config(repo):
    names = ("shop/orders.py", "deps/lua/lapi.py", "vendor/ours/ledger.py")
    project = repo({**dict.fromkeys(names, SAVE * 20), "deps/lua/COPYING": "x\n", "waypost.yaml": ""}, git=False)
    assert [word in project.workspace.map().text for word in ("orders", "lapi", "ledger")] == [True, False, False]
    project.write("waypost.yaml", "files: {vendored: ['!vendor/ours', '!deps'], generated: shop}")
    assert [word in project.workspace.map().text for word in ("orders", "lapi", "ledger")] == [False, True, True]


def test_the_rule_of_a_folder_that_the_team_claims_is_sent(repo):
    project = repo({"vendor/ours/a.py": SAVE, "vendor/ours/AGENTS.md": "Use cents.\n"}, git=False)
    assert "Use cents." not in project.read("vendor/ours/a.py").text
    project.write(".gitattributes", "vendor/ours/** -linguist-vendored\n")
    assert "Use cents." in project.read("vendor/ours/a.py").text


def test_risks_follow_the_roles_and_languages_of_the_config(repo):
    paths = ["qa/a.py", "samples/a.py", "a.rules"]
    project = repo(dict.fromkeys(paths, SAVE), git=False)
    assert [path for path in paths if project.workspace.rules.risks([labelled(project, path)])] == paths[:1]
    project.write("waypost.yaml", "files: {test: qa, example: '!samples'}\nlanguages: {.rules: python}")
    assert [path for path in paths if project.workspace.rules.risks([labelled(project, path)])] == paths[1:]


def test_a_file_that_the_config_calls_a_doc_is_reference(repo):
    project = repo({"waypost.yaml": "files: {doc: [wiki, '!prompts']}", "wiki/a.page": "A\n", "prompts/a.md": "A\n"})
    assert [project.read_one(path).trust for path in ("wiki/a.page", "prompts/a.md")] == ["reference", "source"]
