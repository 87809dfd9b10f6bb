"""An edit outside `touches` holds a task up even where its text, or its name, is never shown."""

import pytest

from support.shop import POLICY_FILE


def implementing(lead, **options):
    agent = lead({"waypost.yaml": "deny: [hr/]\n", "hr/wages.txt": "1\n", ".npmrc": "a=1\n"}, **options)
    agent.decide()
    assert agent.finish() == "advanced"
    agent.project.write(POLICY_FILE, (agent.project.root / POLICY_FILE).read_text() + "# Changed\n")
    return agent


@pytest.mark.parametrize(("path", "shown"), [(".env", ".env"), (".npmrc", ".npmrc"), ("hr/wages.txt", "1 denied file")])
@pytest.mark.parametrize("git", [True, False])
def test_a_secret_or_denied_edit_is_flagged_until_a_decision_adopts_it(lead, path, shown, git):
    agent = implementing(lead, git=git)
    agent.project.write(path, "hunter2\n")
    held = agent.check(finish=True)
    assert [each.id for each in held.missing] == ["edits"] and shown in held.text
    assert "hunter2" not in repr(held) and "wages" not in repr(held)
    cited = agent.read("git:diff" if git else POLICY_FILE).evidence[0].locator
    agent.note("decision", "That is meant", cited)
    assert agent.finish() == "advanced"


def test_an_edit_in_a_repository_inside_the_root_is_seen(lead, repo):
    agent = implementing(lead)
    repo({"a.py": "x = 1\n"}, name="repo/lib").write("a.py", "x = 2\n")
    assert "lib/a.py" in agent.check(finish=True).text
    agent.note("decision", "That is meant", agent.read("git:diff").evidence[0].locator)
    assert agent.finish() == "advanced"
