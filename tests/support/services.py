"""What the stand-ins answer: for each service, the fields of its replies that Waypost reads."""

DAY = "2026-03-01T10:00:00Z"
LATER = "2026-03-02T10:00:00Z"
SHA = "0123456789abcdef0123456789abcdef01234567"
CRITERIA = "Refunds take too long.\r\n\r\n<!-- Describe it -->\r\n## Acceptance criteria\r\n- Refund within 30 days"
PATCH = "@@ -1 +1 @@\n-DAYS = 30\n+DAYS = 14"


def github_comment(number, body, at=DAY, **more):
    return {"id": number, "user": {"login": "bo"}, "created_at": at, "body": body, **more}


def github():
    issue = {
        "id": 9042,
        "title": "Shorten refunds",
        "state": "open",
        "state_reason": None,
        "body": CRITERIA,
        "user": {"login": "al"},
        "assignees": [{"login": "bo"}],
        "labels": [{"name": "bug"}],
        "milestone": None,
        "comments": 1,
        "updated_at": DAY,
    }
    pull = {"id": 77, "state": "open", "draft": False, "merged_at": None, "changed_files": 4}
    run = {"status": "completed", "output": {"title": "2 failed", "annotations_count": 1}}
    note = {"path": "pay.py", "start_line": 1, "annotation_level": "failure", "message": "assert 14 == 30"}
    routes = {
        "/issues/42": issue,
        "/issues/42/comments": [github_comment(1, "Was it not 60?")],
        "/issues/7": issue | {"id": 9007, "body": None, "comments": 0, "pull_request": {"merged_at": None}},
        "/pulls/7": pull | {"head": {"ref": "refunds", "sha": SHA}, "base": {"ref": "main"}},
        "/pulls/7/reviews": [
            {"id": 5, "user": None, "state": "CHANGES_REQUESTED", "body": "Not yet.", "submitted_at": LATER},
            {"id": 6, "user": None, "state": "COMMENTED", "body": "", "submitted_at": LATER},
        ],
        "/pulls/7/comments": [
            github_comment(8, "Why 14?", path="pay.py", original_line=1),
            github_comment(9, "Policy.", path="pay.py", original_line=1, in_reply_to_id=8),
            github_comment(10, "Ada's record is wrong", path="private/people.csv", original_line=2),
        ],
        "/pulls/7/files": [
            {"filename": "pay.py", "status": "modified", "patch": PATCH},
            {"filename": "logo.png", "status": "added"},
            {"filename": ".env", "status": "added", "patch": "+DB=hunter2"},
            {"filename": "a.csv", "previous_filename": "private/people.csv", "status": "renamed", "patch": "+Ada"},
        ],
        f"/commits/{SHA}/check-runs": {
            "check_runs": [
                run | {"id": 1, "name": "lint", "conclusion": "success"},
                run | {"id": 2, "name": "tests", "conclusion": "failure"},
            ]
        },
        "/check-runs/2/annotations": [note],
        f"/commits/{SHA}/status": {"state": "pending", "statuses": []},
    }
    return {f"/repos/acme/shop{path}": reply for path, reply in routes.items()}


def gitlab():
    def note(number, body, **more):
        return {"id": number, "body": body, "author": {"username": "bo"}, "created_at": DAY, "system": False, **more}

    issue = {"id": 501, "title": "Shorten refunds", "state": "opened", "description": CRITERIA, "updated_at": DAY}
    issue |= {"author": {"username": "al"}, "labels": ["bug"]}
    pipeline = {"id": 3, "project_id": 12, "sha": SHA, "status": "failed"}
    position = {"new_path": "pay.py", "old_path": "pay.py", "new_line": 1}
    routes = {
        "/issues/42": issue,
        "/issues/42/discussions": [
            {"notes": [note(1, "Was it not 60?")]},
            {"notes": [note(2, "added ~bug", system=True)]},
        ],
        "/merge_requests/7": issue
        | {"sha": SHA, "source_branch": "fix", "target_branch": "main", "head_pipeline": pipeline},
        "/merge_requests/7/discussions": [
            {"notes": [note(3, "Why 14?", position=position, resolved=True), note(4, "Policy.")]},
            {"notes": [note(5, "approved this merge request", system=True)]},
        ],
        "/merge_requests/7/diffs": [{"new_path": "pay.py", "old_path": "pay.py", "diff": PATCH}],
    }
    jobs = [{"stage": "test", "name": "unit", "status": "failed", "failure_reason": "script_failure"}]
    return {f"/api/v4/projects/acme%2Fweb%2Fshop{path}": reply for path, reply in routes.items()} | {
        "/api/v4/projects/12/pipelines/3/jobs": jobs,
        "/api/v4/projects/12/pipelines/3/bridges": [],
    }


def node(kind, *content, **attrs):
    """An ADF node. Strings among its content are text."""
    children = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": kind} | ({"content": children} if children else {}) | ({"attrs": attrs} if attrs else {})


def adf(*blocks):
    return {
        "version": 1,
        **node("doc", *(node("paragraph", each) if isinstance(each, str) else each for each in blocks)),
    }


def rich_adf():
    def cell(text, kind="tableCell", **attrs):
        return node(kind, node("paragraph", text), **attrs)

    link = {"type": "link", "attrs": {"href": "https://example.com/p"}}
    inner = node("orderedList", node("listItem", node("paragraph", "third")), order=3)
    return adf(
        node("heading", "Scope", level=2),
        node(
            "paragraph",
            {"type": "text", "text": "Ask ", "marks": [{"type": "strong"}]},
            node("mention", id="1", text="@Bo"),
            " by ",
            node("date", timestamp="1772359200000"),
            node("hardBreak"),
            node("status", text="BLOCKED", color="red"),
            node("emoji", shortName=":warning:"),
            {"type": "text", "text": "policy", "marks": [link]},
            " ",
            node("inlineCard", url="https://example.com/c"),
        ),
        node("bulletList", node("listItem", node("paragraph", "outer"), inner)),
        node("taskList", node("taskItem", "ship", localId="a", state="DONE"), localId="b"),
        node("codeBlock", "# no heading\n```", language="python"),
        node("panel", node("paragraph", "Careful"), panelType="warning"),
        node(
            "table",
            node("tableRow", cell("Plan", "tableHeader"), cell("Days", "tableHeader")),
            node("tableRow", cell("Pro", rowspan=2), cell("14|30")),
            node("tableRow", cell("60")),
        ),
        node("mediaSingle", node("media", id="m", type="file", collection="c", alt="flow.png")),
    )


class JiraIssue:
    """PAY-12, as Cloud gives it (`wrap=adf`) or as Data Center does (`wrap=str`)."""

    def __init__(self, wrap=adf):
        self.wrap, self.key, self.edits, self.comments = wrap, "PAY-12", 0, []
        self.fields = {
            "summary": "Shorten refunds",
            "description": wrap("Refunds take too long."),
            "customfield_1": wrap("Refund within 30 days"),
            "customfield_2": "0|i0004f:",
            "issuetype": {"name": "Story"},
            "status": {"name": "To Do"},
            "assignee": None,
            "issuelinks": [{"type": {"inward": "is blocked by", "outward": "blocks"}, "inwardIssue": {"key": "PAY-3"}}],
        }
        self.comment("Was it not 60?")

    def routes(self, prefix=""):
        path = f"{prefix}/rest/api/{2 if self.wrap is str else 3}/issue/PAY-12"
        return {path: self._issue, f"{path}/comment": lambda asked: self._page(int(asked.query["startAt"]))}

    def edit(self, **fields):
        self.fields |= fields
        self.edits += 1

    def comment(self, text):
        entry = {"id": str(len(self.comments) + 1), "author": {"displayName": "Bo"}, "body": self.wrap(text)}
        self.comments.append(entry | {"created": "2026-03-01T10:00:00.000+0000"})
        self.edit()

    def _page(self, start):
        return {"comments": self.comments[start : start + 2], "total": len(self.comments)}

    def _issue(self, asked):
        fields = {"updated": f"2026-03-01T10:00:{self.edits:02}.000+0000"}
        if asked.query["fields"] != "updated":
            fields |= self.fields | {"comment": self._page(0)}
        names = {"customfield_1": "Acceptance Criteria", "customfield_2": "Rank", "description": "Description"}
        return {"id": "10012", "key": self.key, "fields": fields, "names": names}


def confluence(cloud):
    def body(text):
        return {"body": {"storage": {"value": text}}}

    page = {"id": "7", "title": "Refund PRD", "status": "current", "version": {"number": 3}}
    page |= body("<h2>Refund window</h2><p>30&nbsp;days</p>")
    if not cloud:
        by = {"version": {"by": {"displayName": "Bo"}, "when": DAY}}
        return {
            "/rest/api/content": {"results": [{"id": "7"}]},
            "/rest/api/content/7": page,
            "/rest/api/content/7/child/comment": {"results": [{"id": "1", **by, **body("<p>Why?</p>")}]},
        }

    def comments(asked):
        entry = {"id": asked.query.get("cursor", "1"), "version": {"authorId": "bo", "createdAt": DAY}}
        links = {} if "cursor" in asked.query else {"next": "/wiki/api/v2/pages/7/footer-comments?cursor=2"}
        return {"results": [entry | body("<p>Why?</p>")], "_links": links}

    none = {"results": []}
    routes = {"/pages/7": page, "/pages/7/footer-comments": comments, "/pages/7/inline-comments": none}
    routes |= {"/footer-comments/1/children": none, "/footer-comments/2/children": none}
    routes |= {"/spaces": {"results": [{"id": "4"}]}, "/pages": {"results": [{"id": "7"}]}}
    return {f"/wiki/api/v2{path}": reply for path, reply in routes.items()}


def figma():
    def box(width, height):
        return {"absoluteBoundingBox": {"x": 5, "y": 5, "width": width, "height": height}}

    blue = {"type": "SOLID", "color": {"r": 0, "g": 0.4, "b": 1, "a": 1}}
    font = {"fontFamily": "Inter", "fontSize": 16, "fontWeight": 600}
    label = {"id": "1:4", "type": "TEXT", "name": "Label", "characters": "Refund now", "style": font}
    button = {"id": "1:3", "type": "FRAME", "name": "Button", "children": [label], "fills": [blue], "cornerRadius": 8}
    draft = label | {"id": "1:5", "characters": "Old wording", "visible": False}
    frame = {"id": "1:2", "type": "FRAME", "name": "Checkout", "layoutMode": "VERTICAL", "itemSpacing": 12}
    frame |= {"children": [button | box(120, 40), draft], **box(375, 812)}
    canvas = {"id": "0:1", "type": "CANVAS", "name": "Mobile", "children": [frame | {"children": []}]}
    file = {"name": "Shop", "version": "100", "lastModified": DAY}
    comment = {"id": "1", "user": {"handle": "Bo"}, "created_at": DAY, "message": "Too blue?"}
    return {
        "/v1/files/KEY": file
        | {"document": {"id": "0:0", "type": "DOCUMENT", "name": "Document", "children": [canvas]}},
        "/v1/files/KEY/nodes": file | {"nodes": {"1:2": {"document": frame}}},
        "/v1/files/KEY/meta": {"file": {"version": "100", "last_touched_at": DAY}},
        "/v1/files/KEY/comments": {"comments": [comment | {"client_meta": {"node_id": "1:2"}}]},
    }
