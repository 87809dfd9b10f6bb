"""What the services do that their plainest replies do not show: whose token is whose, and what is left unsaid."""

from datetime import UTC, datetime

import pytest

from support import services
from support.services import DAY, SHA
from support.standin import Answer
from waypost import WaypostError
from waypost.config.settings import SourceSpec
from waypost.sources.outside import transport
from waypost.sources.outside.source import source_class, variables

REPO = "/repos/acme/shop"
ISSUE = "/api/v4/projects/acme%2Fweb%2Fshop/issues/42"
PIPELINE = "/api/v4/projects/12/pipelines/3"
SERVER = "https://git.example.com/api/v3"
CLOUD_TOKEN, SERVER_TOKEN = {"GH_TOKEN": "cloud"}, {"GH_ENTERPRISE_TOKEN": "server"}


@pytest.fixture
def github(standin, shop):
    server = standin(services.github(), etags=True)
    return shop(github={"url": server.url}), server


@pytest.fixture
def gitlab(standin, shop):
    server = standin(services.gitlab())
    return shop(gitlab={"url": server.url, "token_env": "GITLAB_TOKEN"}), server


@pytest.mark.parametrize(
    ("url", "environment", "sent"),
    [
        (SERVER, {"GH_HOST": "git.example.com", **CLOUD_TOKEN, **SERVER_TOKEN}, "server"),
        (SERVER, {"GH_HOST": "git.example.com", **CLOUD_TOKEN}, ""),
        (SERVER, {"GH_HOST": "git.example.com", "GITHUB_ENTERPRISE_TOKEN": "server"}, "server"),
        (SERVER, {"GH_HOST": "other.example.com", **CLOUD_TOKEN, **SERVER_TOKEN}, ""),
        (SERVER, CLOUD_TOKEN | SERVER_TOKEN, ""),
        (SERVER, {"GITHUB_API_URL": SERVER, "GITHUB_TOKEN": "workflow"}, "workflow"),
        ("", {"GITHUB_API_URL": SERVER, "GITHUB_TOKEN": "workflow"}, ""),
        ("", {"GH_HOST": "git.example.com", **CLOUD_TOKEN, **SERVER_TOKEN}, "cloud"),
        ("", {"GH_HOST": "git.example.com", **SERVER_TOKEN}, ""),
        ("https://api.acme.ghe.com", {"GH_HOST": "acme.ghe.com", **CLOUD_TOKEN, **SERVER_TOKEN}, "cloud"),
        ("https://api.other.ghe.com", CLOUD_TOKEN, ""),
    ],
)
def test_each_github_token_goes_to_its_own_kind_of_host(monkeypatch, url, environment, sent):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert source_class("github")(SourceSpec("github", url)).site.token == sent


def test_a_client_that_filters_the_environment_is_told_of_every_token_and_proxy():
    assert {"GH_ENTERPRISE_TOKEN", "HTTP_PROXY", "ALL_PROXY", "all_proxy"} <= set(variables())


def test_a_closed_draft_is_closed(github):
    project, server = github
    server.routes[f"{REPO}/pulls/7"] |= {"draft": True, "state": "closed"}
    assert project.read_one("github:acme/shop#7").text.startswith("pull request · closed")


def test_a_token_that_may_not_read_check_runs_gets_workflows_and_statuses_and_is_told(github):
    project, server = github
    allowed, refused = dict(server.routes), Answer({}, 403)
    run = {"workflow_id": 1, "event": "push", "name": "CI", "status": "completed"}
    runs = [run | {"id": 2, "conclusion": "failure"}, run | {"id": 1, "conclusion": "cancelled"}]
    server.routes[f"{REPO}/commits/{SHA}/check-runs"] = refused
    server.routes[f"{REPO}/actions/runs"] = {"workflow_runs": runs}
    server.routes[f"{REPO}/commits/{SHA}/status"] = {"statuses": [{"context": "deploy", "state": "success"}]}
    piece = project.read_one("github:acme/shop#7/checks")
    assert piece.text.startswith("incomplete: this token may not read check runs (")
    assert piece.text.endswith("0123456789ab\n- failure: workflow CI\n- success: deploy\n")
    server.routes[f"{REPO}/commits/{SHA}/check-runs"] = allowed[f"{REPO}/commits/{SHA}/check-runs"]
    assert "- failure: tests" in project.read_one("github:acme/shop#7/checks").text
    for path in (f"commits/{SHA}/check-runs", f"commits/{SHA}/status", "actions/runs"):
        server.routes[f"{REPO}/{path}"] = refused
    assert project.status(piece.locator) == "unknown"


@pytest.mark.parametrize(
    ("bridges", "said"),
    [
        ([{"status": "failed", "downstream_pipeline": None}], "- failed: test/child\n"),
        (
            [{"status": "success", "downstream_pipeline": {"status": "failed"}}],
            "- failed: the pipeline that test/child",
        ),
        (None, "trigger jobs not listed"),
    ],
)
def test_a_failed_pipeline_never_reads_as_green(gitlab, bridges, said):
    project, server = gitlab
    server.routes[f"{PIPELINE}/jobs"] = [{"stage": "test", "name": "unit", "status": "success"}]
    named = [each | {"stage": "test", "name": "child"} for each in bridges or ()]
    server.routes[f"{PIPELINE}/bridges"] = named or Answer({}, 404)
    text = project.read_one("gitlab:acme/web/shop!7/checks").text
    assert text.startswith("pipeline failed · ") and said in text


def test_a_comment_in_the_minute_after_an_update_is_seen_though_the_stamp_stays(gitlab):
    project, server = gitlab
    server.routes[ISSUE]["updated_at"] = datetime.now(UTC).isoformat()
    locator = project.read_one("gitlab:acme/web/shop#42").locator
    server.routes[f"{ISSUE}/discussions"].append({"notes": [{"id": 9, "body": "Make it 7", "created_at": DAY}]})
    assert "+Make it 7" in project.check(locator).diff


def test_a_public_issue_is_read_without_a_token_and_its_comments_come_with_one(gitlab, monkeypatch):
    project, server = gitlab
    notes = server.routes[f"{ISSUE}/discussions"]
    server.routes[f"{ISSUE}/discussions"] = lambda asked: notes if "authorization" in asked.headers else Answer({}, 401)
    text = project.read_one("gitlab:acme/web/shop#42").text
    assert "Refund within 30 days" in text and "comments not read" in text
    monkeypatch.setenv("GITLAB_TOKEN", "a-token-of-mine")
    comment = project.read_one("gitlab:acme/web/shop#42#comment-1").locator
    monkeypatch.delenv("GITLAB_TOKEN")
    server.routes[ISSUE]["updated_at"] = services.LATER
    assert project.status(comment) == "unknown"


def test_a_groups_work_item_is_not_taken_for_a_projects():
    source = source_class("gitlab")(SourceSpec("gitlab", ""))
    assert source.from_url("https://gitlab.com/groups/acme/-/work_items/4") is None
    assert source.from_url("https://gitlab.com/acme/groups/-/work_items/4") == "acme/groups#4"


def test_figma_is_waited_for_longer_than_other_services(standin, shop, monkeypatch):
    monkeypatch.setattr(transport, "SILENCE_SECONDS", 0.1)
    server = standin()
    server.override = server.hang
    with pytest.raises(WaypostError, match="did not answer within 1 s"):
        shop(figma={"url": server.url}).read("figma:KEY")


def comment(number, **more):
    return {"id": str(number), "body": {"storage": {"value": f"<p>Remark {number}</p>"}}, **more}


def test_a_reply_to_a_reply_is_read_on_confluence_cloud(standin, shop):
    server = standin(services.confluence(cloud=True))
    for parent, children in ((1, [comment(5)]), (5, [comment(6)])):
        server.routes[f"/wiki/api/v2/footer-comments/{parent}/children"] = {"results": children}
    project = shop(confluence={"url": f"{server.url}/wiki"})
    assert project.read_one("confluence:7/comments#comment-6").text.endswith("reply to comment-5\nRemark 6\n")
