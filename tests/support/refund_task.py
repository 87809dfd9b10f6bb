"""One scripted task with something for each measure to count, and every reply that it got."""

import shlex

from support.agent import pull
from support.lessons import Play
from support.quick import cli
from support.shop import CHECK, GOAL, MAY_REFUND, MENDED, SHOP

WINDOW = "docs/refund-policy.md#refund-window"
PAGE, BOOK = "shop/web.py#order_page", "shop/pay/ledger.py#book"
PULLED = SHOP["shop/web.py"].replace('"id": order.id', '"number": order.id')


def findings(*claims):
    listed = [{"claim": claim, "evidence": [locator]} for claim, locator in claims]
    return {"status": "done", "summary": "See the findings", "findings": listed}


def play_refund_task(project):
    """The task's id, and the text of each reply, by a name for its call."""
    play, workspace = Play(project, GOAL, sources=[MAY_REFUND]), project.workspace
    replies = {"start": play.started}
    replies["look around"] = play.read(WINDOW, "shop/mail.py", "shop/web.py", "shop/pay/refunds.py", why="who uses it?")
    replies["callers"] = workspace.search("may_refund", mode="callers", task=play.id, why="is there another caller?")

    question = "Does the ledger limit the age of a refund?"
    upper = replies["upper"] = workspace.dispatch_worker(play.id, question, scope=["shop/pay/**"], delegate=True)
    replies["upper reads"] = workspace.read(["shop/pay/refunds.py", "shop/pay/ledger.py"], task=upper.token)
    lower = replies["lower"] = workspace.dispatch_worker(upper.token, "Is a fee charged on a refund?")
    replies["lower reads"] = workspace.read([BOOK, "shop/pay/policy.py#restocking_fee"], task=lower.token)
    fee = findings(("A restocking fee of a tenth exists", "shop/pay/policy.py#restocking_fee"))
    replies["lower reports"] = workspace.submit_report(lower.token, fee)
    ledger = findings(("The ledger books any refund", BOOK), ("refund asks may_refund", "shop/pay/refunds.py#refund"))
    replies["upper reports"] = workspace.submit_report(upper.token, ledger)
    replies["ledger"] = play.read("shop/pay/ledger.py", why="confirm the worker's finding")
    replies["n1"] = play.note("fact", "The ledger sets no limit of its own", "shop/pay/ledger.py")

    text = "may_refund allows members 60 days, and others 30"
    replies["n2"] = play.note("decision", text, MAY_REFUND, touches=("shop/pay/policy.py",))
    replies["n3"] = play.note("decision", "Leave the published policy as it is", WINDOW)
    replies["n4"] = play.note("decision", "The order page needs no change", PAGE)
    pull(project, {"shop/web.py": PULLED})
    replies["stale"] = play.check()
    assert replies["stale"].verdict == "stale"
    replies["read again"] = play.read(PAGE, why="it has changed")
    replies["n5"] = play.note("decision", "The order page still needs no change", PAGE, settles=("n4",))

    replies["resume"] = workspace.start_task(task=play.id)
    replies["read after resume"] = play.read(MAY_REFUND, why="to edit it")
    replies["something new"] = play.read("shop/orders.py", why="how is a member marked?")
    replies["advance"] = play.check(finish=True)
    assert replies["advance"].verdict == "advanced", replies["advance"].text
    project.write("shop/pay/policy.py", MENDED)
    cli(project, "run", "--", *shlex.split(CHECK))
    replies["after the edit"] = play.read("tests/test_refund.py#Window", why="is day 45 covered?")
    replies["verify"] = play.check(finish=True)
    replies["done"] = play.check(finish=True)
    assert replies["done"].verdict == "done", replies["done"].text
    return play.id, {name: reply.text for name, reply in replies.items()}
