"""A mask that an agent writes back destroys a credential, and no reply passes over that."""

import sys

from support.quick import cli
from waypost import Draft

CONF = "TOKEN = 'q7Zx2Lm9Pv4Rt8Kd3Ws6'\nPORT = 80\n"
WARNING = "[masked] was written over a credential"


def test_the_next_reply_says_so_once_and_so_does_the_diff(repo):
    project = repo({"conf.py": CONF, "a.py": "a = 1\n"})
    project.write("conf.py", project.read_one("conf.py").text)
    first, second = project.read("a.py").text, project.read("a.py").text
    assert WARNING in first and "conf.py#L1" in first and WARNING not in second
    assert "written over a credential on line 1" in project.read("git:diff").text


def test_a_task_is_not_done_until_the_credential_is_back(repo):
    project = repo({"conf.py": CONF})
    workspace = project.workspace
    task = workspace.start_task("Change the port").task
    served = project.read_one("conf.py", task=task)
    workspace.record_note(task, [Draft("decision", "Use 81", evidence=[served.locator], touches=["conf.py"])])
    assert workspace.check_stop(task, finish=True).verdict == "advanced"
    project.write("conf.py", served.text.replace("80", "81"))
    project.commit()
    refused = workspace.check_stop(task, finish=True)
    assert (refused.verdict, [each.id for each in refused.missing]) == ("unverified", ["masks"])
    project.write("conf.py", CONF.replace("80", "81"))
    cli(project, "run", "--", sys.executable, "-c", "pass")
    assert [workspace.check_stop(task, finish=True).verdict for _ in range(2)] == ["advanced", "done"]
