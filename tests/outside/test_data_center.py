"""Jira and Confluence Data Center: their URLs, fields, sign-ins and limits, where they differ from Cloud's."""

import base64

import pytest

from support import services
from support.services import DAY, JiraIssue
from support.standin import Answer, page
from waypost import WaypostError
from waypost.config.settings import SourceSpec
from waypost.sources.outside.addresses import address_of

PERSONAL_TOKEN = base64.b64encode(b"123456789012:" + bytes(range(20))).decode()
COMMENT_TAB = "page=com.atlassian.jira.plugin.system.issuetabpanels%3Acomment-tabpanel"


def comment(number, **more):
    return {"id": str(number), "body": {"storage": {"value": f"<p>Remark {number}</p>"}}, **more}


def issue_with(**custom):
    """PAY-12 with these custom fields, each as its label, its type and its value."""
    fields = {"summary": "Refunds", "updated": DAY, "comment": {"comments": []}}
    return {
        "id": "1",
        "key": "PAY-12",
        "fields": fields | {field: value for field, (_, _, value) in custom.items()},
        "names": {field: label for field, (label, _, _) in custom.items()},
        "schema": {field: {"custom": kind} for field, (_, kind, _) in custom.items()},
    }


@pytest.mark.parametrize(
    ("path", "locator"),
    [
        ("/jira/browse/PAY-12?jql=project%20%3D%20PAY", "jira:PAY-12"),
        ("/jira/projects/PAY/issues/PAY-12?filter=allopenissues", "jira:PAY-12"),
        ("/jira/secure/RapidBoard.jspa?rapidView=1&view=detail&selectedIssue=PAY-12", "jira:PAY-12"),
        ("/jira/secure/ViewIssue.jspa?key=PAY-12", "jira:PAY-12"),
        ("/jira/projects/PAY/queues/custom/3/PAY-12", "jira:PAY-12"),
        ("/jira/servicedesk/customer/portal/2/PAY-12", "jira:PAY-12"),
        ("/jira/si/jira.issueviews:issue-html/PAY-12/PAY-12.html", "jira:PAY-12"),
        (f"/jira/browse/PAY-12?focusedId=3&{COMMENT_TAB}", "jira:PAY-12#comment-3"),
        (f"/jira/browse/PAY-12?focusedId=3&{COMMENT_TAB.replace('comment', 'worklog')}", "jira:PAY-12"),
        ("/confluence/spaces/PAY/pages/7/Refund+PRD", "confluence:7"),
        ("/confluence/pages/viewpage.action?pageId=7#comment-2", "confluence:7/comments#comment-2"),
        ("/confluence/x/aN9oDw/", "confluence:258531176"),
        ("/confluence/pages/tinyurl.action?urlIdentifier=aN9oDw", "confluence:258531176"),
        ("/confluence/display/PAY/Refund+PRD/?src=contextnavpagetreemode", "confluence:PAY/Refund%20PRD"),
        ("/confluence/display/PAY/2026/03/01/Big+news", "confluence:PAY/2026/03/01/Big%20news"),
        ("/confluence/display/~al@example.com/Notes", "confluence:~al%40example.com/Notes"),
    ],
)
def test_a_url_below_a_context_path_gives_a_locator_that_reads_back(path, locator):
    sources = {name: SourceSpec(name, f"https://example.com/{name}") for name in ("jira", "confluence")}
    assert [str(address_of(each, sources).locator) for each in (f"https://example.com{path}", locator)] == [locator] * 2


def test_a_data_center_comment_has_its_author_its_passage_and_what_it_answers(standin, shop):
    server = standin(services.confluence(cloud=False))
    people = {
        "version": {"by": {"displayName": "Editor"}, "when": services.LATER},
        "history": {"createdBy": {"displayName": "Bo"}, "createdDate": DAY},
    }
    inline = {"inlineProperties": {"originalSelection": "30 days"}, "resolution": {"status": "resolved"}}
    above = [{"id": "2", "type": "comment"}, {"id": "1", "type": "comment"}]
    results = [comment(1, extensions=inline, **people), comment(3, ancestors=above, **people)]
    server.routes["/rest/api/content/7/child/comment"] = {"results": results}
    text = shop(confluence={"url": server.url}).read_one("confluence:7/comments").text
    assert 'comment-1 Bo, 2026-03-01, on "30 days", resolved\n' in text
    assert "comment-3 Bo, 2026-03-01, reply to comment-2\n" in text
    assert {"history", "ancestors", "extensions.resolution"} <= set(server.asked[-1].query["expand"].split(","))


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/display/~al.b/A+%26+B", {"spaceKey": "~al.b", "title": "A & B"}),
        ("/pages/viewpage.action?spaceKey=~al.b&title=A+%26+B", {"spaceKey": "~al.b", "title": "A & B"}),
        ("/display/~al@b.de/C%2B%2B+%2F+100%25", {"spaceKey": "~al@b.de", "title": "C++ / 100%"}),
        ("/display/P/2026/03/01/A", {"spaceKey": "P", "title": "A", "type": "blogpost", "postingDay": "2026-03-01"}),
    ],
)
def test_a_data_center_page_is_found_by_each_url_with_its_title(standin, shop, path, query):
    server = standin(services.confluence(cloud=False))
    assert "30 days" in shop(confluence={"url": server.url}).read_one(server.url + path).text
    assert server.asked[0].query == query


def test_a_data_center_issue_names_its_epic(standin, shop):
    fields = {"summary": "Refunds", "updated": DAY, "customfield_9": "PAY-1", "comment": {"comments": []}}
    issue = {"id": "1", "key": "PAY-12", "fields": fields, "names": {"customfield_9": "Epic Link"}}
    project = shop(jira={"url": standin({"/rest/api/2/issue/PAY-12": issue}).url})
    assert project.read_one("jira:PAY-12").text.startswith("epic: PAY-1\n")


@pytest.mark.parametrize(
    ("answer", "step"),
    [
        (Answer({}, 404, {"X-AUSERNAME": "anonymous"}), "JIRA_TOKEN is current"),
        (Answer({}, 200, {"X-AUSERNAME": "anonymous"}), "JIRA_TOKEN is current"),
        (Answer(b"", 200, {"X-Seraph-LoginReason": "OUT, AUTHENTICATED_FAILED"}), "personal access token"),
        (Answer(status=302, headers={"Location": "https://sso.example.com/saml"}), "login page"),
        (Answer({}, 403, {"X-Seraph-LoginReason": "AUTHENTICATION_DENIED"}), "CAPTCHA"),
    ],
)
def test_a_sign_in_that_data_center_drops_is_denied_and_nothing_is_gone(standin, shop, monkeypatch, answer, step):
    monkeypatch.setenv("JIRA_TOKEN", "an-expired-token")
    server = standin(JiraIssue(str).routes())
    project = shop(jira={"url": server.url, "token_env": "JIRA_TOKEN"})
    locator = project.read_one("jira:PAY-12").locator
    server.override = answer
    assert project.status(locator) == "unknown"
    with pytest.raises(WaypostError, match=step):
        project.read("jira:PAY-12")


def test_a_dated_url_that_has_moved_to_cloud_finds_the_post_of_that_day(standin, shop):
    server = standin(services.confluence(cloud=True))
    posts = [{"id": "6", "createdAt": "2025-03-01T10:00:00Z"}, {"id": "7", "createdAt": DAY}]
    server.routes["/wiki/api/v2/blogposts"] = {"results": posts}
    server.routes["/wiki/api/v2/blogposts/7"] = server.routes.pop("/wiki/api/v2/pages/7")
    assert "30 days" in shop(confluence={"url": f"{server.url}/wiki"}).read_one("confluence:P/2026/03/01/A").text


def test_prose_checklists_and_the_epic_are_known_by_their_type_in_any_language(standin, shop):
    items = [{"name": "Tested", "checked": False}]
    issue = issue_with(
        customfield_1=(
            "Abnahme",
            "com.atlassian.jira.plugin.system.customfieldtypes:textarea",
            "h1. A\n{code}# b{code}",
        ),
        customfield_2=("Fertig", "com.okapya.jira.checklist:checklist", items),
        customfield_3=("Epic-Verknüpfung", "com.pyxis.greenhopper.jira:gh-epic-link", "PAY-1"),
        customfield_4=("Rang", "com.pyxis.greenhopper.jira:gh-lexo-rank", "0|i0004f:"),
    )
    server = standin({"/rest/api/2/issue/PAY-12": issue})
    project = shop(jira={"url": server.url})
    assert project.read_one("jira:PAY-12").text == (
        "epic: PAY-1\n# Refunds\n(no description)\n\n# Abnahme\n## A\n\n```\n# b\n```\n\n# Fertig\n- Tested\n"
    )
    assert "schema" in server.asked[0].query["expand"].split(",")
    locator = project.read_one("jira:PAY-12#body").locator
    items[0]["checked"], issue["fields"]["updated"] = True, services.LATER
    assert project.status(locator) == "fresh"


@pytest.mark.parametrize("anchor", ["id-2026Plan-Gr%C3%B6%C3%9Feandscope", "2026Plan-Größeandscope"])
def test_a_browsers_anchor_finds_a_heading_in_bold(standin, shop, anchor):
    server = standin(services.confluence(cloud=False))
    body = {"storage": {"value": "<p>Intro</p><h2><strong>Größe</strong> and scope</h2><p>Small</p>"}}
    server.routes["/rest/api/content/7"] |= {"title": "2026 Plan", "body": body}
    piece = shop(confluence={"url": server.url}).read_one(f"{server.url}/pages/viewpage.action?pageId=7#{anchor}")
    assert piece.text == "## **Größe** and scope\n\nSmall\n"


def test_each_page_of_comments_is_asked_for_with_its_bodies_and_replies(standin, shop):
    def comments(asked):
        start = int(asked.query.get("start", 0))
        links = {} if start else {"next": "/rest/api/content/7/child/comment?limit=1&start=1"}
        return {"results": [comment(start + 1)], "_links": links}

    server = standin({"/confluence/rest/api/content/7/child/comment": comments})
    text = shop(confluence={"url": f"{server.url}/confluence"}).read_one("confluence:7/comments").text
    assert "Remark 1" in text and "Remark 2" in text
    assert server.asked[1].query == server.asked[0].query | {"limit": "1", "start": "1"}


@pytest.mark.parametrize("no_cloud", [Answer("<html>", 404), page("<html>Log in</html>")], ids=["404", "login"])
def test_a_server_whose_context_path_is_wiki_is_not_taken_for_cloud(standin, shop, no_cloud):
    server = standin({f"/wiki{path}": reply for path, reply in services.confluence(cloud=False).items()})
    server.routes |= {"/wiki/api/v2/pages/7": no_cloud, "/wiki/api/v2/pages/8": no_cloud}
    server.routes["/wiki/rest/api/content/8"] = Answer({}, 401)
    project = shop(confluence={"url": f"{server.url}/wiki"})
    assert "30 days" in project.read_one("confluence:7").text
    with pytest.raises(WaypostError, match="did not accept"):
        project.read("confluence:8")


@pytest.mark.parametrize(("user", "status"), [("anonymous", "unknown"), ("known", "gone")])
@pytest.mark.parametrize("target", ["7", "7/comments"])
def test_a_page_is_gone_only_if_confluence_still_knows_the_token(standin, shop, monkeypatch, target, user, status):
    monkeypatch.setenv("CONFLUENCE_TOKEN", PERSONAL_TOKEN)
    server = standin(services.confluence(cloud=False))
    project = shop(confluence={"url": server.url, "token_env": "CONFLUENCE_TOKEN"})
    locator = project.read_one(f"confluence:{target}").locator
    server.routes = {"/rest/api/user/current": {"type": user}}
    assert project.status(locator) == status


def test_a_personal_token_goes_alone_though_an_address_is_set_for_cloud(standin, shop, monkeypatch):
    server = standin(JiraIssue(str).routes())
    monkeypatch.setenv("JIRA_URL", server.url)
    monkeypatch.setenv("JIRA_API_TOKEN", PERSONAL_TOKEN)
    monkeypatch.setenv("ATLASSIAN_EMAIL", "al@example.com")
    project = shop(jira={"url": server.url})
    project.read("jira:PAY-12")
    assert server.asked[0].headers["authorization"] == f"Bearer {PERSONAL_TOKEN}"
    server.override = Answer(status=401)
    with pytest.raises(WaypostError, match=r"expires, and works only on the server that made it\.$"):
        project.read("jira:PAY-12")


def test_a_server_that_takes_no_passwords_is_answered_with_advice(standin, shop, monkeypatch):
    monkeypatch.setenv("JIRA_TOKEN", "al:a-password")
    server = standin()
    server.override = Answer({"message": "Basic Authentication has been disabled on this instance."}, 403)
    with pytest.raises(WaypostError, match="personal access token alone"):
        shop(jira={"url": server.url, "token_env": "JIRA_TOKEN"}).read("jira:PAY-12")
    assert len(server.asked) == 1


def test_a_copy_that_was_read_without_a_token_is_read_again_with_one(standin, shop, monkeypatch):
    issue = JiraIssue(str)
    project = shop(jira={"url": standin(issue.routes()).url, "token_env": "JIRA_TOKEN"})
    project.read("jira:PAY-12")
    issue.comments.append({"id": "2", "body": "For staff only"})
    monkeypatch.setenv("JIRA_TOKEN", PERSONAL_TOKEN)
    assert "For staff only" in project.read_one("jira:PAY-12").text


@pytest.mark.parametrize(
    ("status", "retry", "said"),
    [
        (429, {}, "for 5 s"),
        (429, {"Retry-After": "0"}, "for 5 s"),
        (429, {"Retry-After": "3"}, "for 3 s"),
        (403, {"Retry-After": "3"}, "refused access"),
    ],
)
def test_a_limit_lasts_until_the_bucket_is_filled_and_a_refusal_is_no_limit(standin, shop, status, retry, said):
    server = standin()
    server.override = Answer(
        "<html>", status, {"X-RateLimit-Remaining": "0", "X-RateLimit-Interval-Seconds": "5"} | retry
    )
    with pytest.raises(WaypostError, match=said):
        shop(jira={"url": server.url}).read("jira:PAY-12")
