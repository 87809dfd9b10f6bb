"""A cloned repository reaches out only as far as the user has approved."""

import json

from support.quick import cli
from waypost.config.loading import Configs
from waypost.config.state import write_record
from waypost.config.trust import approve, reaches, trusted_repos, trusted_sources, trusts_package_caches

CONFIG = "repos: {billing: ../billing}\nsources:\n  jira: {url: 'https://jira.example.com', token_env: JIRA_TOKEN}\n"


def trusted(project):
    config = Configs(project.root).at()
    return [*trusted_repos(project.root, config), *trusted_sources(project.root, config)]


def trust(project):
    approve(project.root, reaches(project.root, Configs(project.root).at()))


def test_approval_holds_for_the_exact_values_and_for_one_clone(repo):
    project, clone = repo({"waypost.yaml": CONFIG}, git=False), repo({"waypost.yaml": CONFIG}, git=False)
    assert trusted(project) == []
    trust(project)
    assert (trusted(project), trusted(clone)) == (["billing", "jira"], [])
    for edited, left in (
        (f"{CONFIG}deny: [x]", ["billing", "jira"]),
        (CONFIG.replace("JIRA_TOKEN", "AWS_SECRET"), ["billing"]),
        (CONFIG.replace(".com", ".org"), ["billing"]),
        (CONFIG.replace("../billing", ".."), ["jira"]),
    ):
        project.write("waypost.yaml", edited)
        assert trusted(project) == left


def test_pointing_a_link_elsewhere_ends_the_approval(repo):
    project = repo({"waypost.yaml": "repos: {lib: link}"}, git=False)
    link = project.root / "link"
    link.symlink_to(repo({}, git=False).root)
    trust(project)
    assert trusted(project) == ["lib"]
    link.unlink()
    link.symlink_to(repo({}, git=False).root)
    assert trusted(project) == []


def test_the_command_shows_the_values_and_asks(repo):
    project = repo({"waypost.yaml": CONFIG})
    declined = cli(project, "trust", given="n\n")
    assert (declined.returncode, trusted(project)) == (1, [])
    assert str(project.root.parent / "billing") in declined.stderr and "JIRA_TOKEN" in declined.stderr
    unattended = cli(project, "trust", given="")
    assert (unattended.returncode, "--yes" in unattended.stderr, trusted(project)) == (2, True, [])
    assert (cli(project, "trust", given="y\n").returncode, trusted(project)) == (0, ["billing", "jira"])
    assert (cli(project, "trust", "--remove").returncode, trusted(project)) == (0, [])


def test_another_repository_is_read_only_after_trust(repo):
    repo({"api.py": "def charge():\n    pass\n"}, name="billing")
    project = repo({"waypost.yaml": CONFIG})
    assert "waypost trust" in project.workspace.map().text
    answer = json.loads(cli(project, "trust", "--yes", "--json").stdout)
    assert [each["name"] for each in answer["trusted"]] == ["billing", "jira"]
    assert "other repositories: repo:billing/" in project.workspace.map().text
    assert "def charge" in project.read_one("repo:billing/api.py#charge").text


def test_package_caches_are_shown_and_granted_without_any_config(repo):
    project, clone = repo({}, git=False), repo({}, git=False)
    for answer in ("", "n\n"):
        asked = cli(project, "trust", "--json", given=answer)
        assert (asked.returncode, json.loads(asked.stdout)) == (0, {"trusted": [], "package_caches": False})
        assert "Cargo's registry" in asked.stderr and not trusts_package_caches(project.root)
    assert cli(project, "trust", given="y\n").returncode == 0
    assert trusts_package_caches(project.root) and not trusts_package_caches(clone.root)
    assert "Already trusted" in cli(project, "trust", given="").stdout
    cli(project, "trust", "--remove")
    assert not trusts_package_caches(project.root)


def test_an_approval_that_never_showed_the_package_caches_does_not_open_them(repo):
    project = repo({"waypost.yaml": "repos: {billing: ../billing}"}, git=False)
    write_record("trust", project.root, {"repos.billing": str(project.root.parent / "billing")})
    assert cli(project, "trust", given="").returncode == 0
    assert (trusted(project), trusts_package_caches(project.root)) == (["billing"], False)
    assert json.loads(cli(project, "trust", "--yes", "--json").stdout)["package_caches"]
    assert (trusted(project), trusts_package_caches(project.root)) == (["billing"], True)
