import pytest

from support.rules import labelled
from waypost.guide.risks.built_in import BUILT_IN
from waypost.guide.risks.match import hits
from waypost.model.errors import NotFound


def hit(path, text=""):
    return [each.name for each in hits(path, text, (), BUILT_IN)]


@pytest.mark.parametrize(
    ("risk", "suffix", "code"),
    [
        ("permission", "py", "@login_required"),
        ("permission", "py", "if not user.has_perm('shop.refund'):"),
        ("permission", "ts", "const claims = jwt.verify(token, key)"),
        ("permission", "go", "err := bcrypt.CompareHashAndPassword(hash, given)"),
        ("permission", "java", "@PreAuthorize(\"hasRole('ADMIN')\")"),
        ("permission", "cs", "[AllowAnonymous]"),
        ("permission", "rb", "before_action :authenticate_user!"),
        ("permission", "php", "Gate::allows('refund', $order);"),
        ("permission", "sql", "grant select on orders to clerk;"),
        ("data", "py", "order.save(update_fields=['total'])"),
        ("data", "py", 'db.execute(\n    """\n    DELETE FROM orders\n    """\n)'),
        ("data", "ts", "await prisma.order.update({ where })"),
        ("data", "go", "_, err = tx.ExecContext(ctx, query)"),
        ("data", "kt", "orderRepository.save(order)"),
        ("data", "cs", "await db.SaveChangesAsync();"),
        ("data", "rb", "order.update!(total: 0)"),
        ("data", "php", "$order->save();"),
        ("data", "rs", "diesel::delete(orders)"),
        ("async", "py", "send_receipt.delay(order.id)"),
        ("async", "py", "with self._lock:"),
        ("async", "js", "await mailQueue.add(job)"),
        ("async", "go", "go func() {"),
        ("async", "java", "synchronized (orders) {"),
        ("async", "rs", "tokio::spawn(work());"),
        ("async", "cpp", "std::lock_guard<std::mutex> guard(m);"),
        ("async", "swift", "DispatchQueue.main.async {"),
        ("cache", "py", "cache.set(key, total, 60)"),
        ("cache", "tsx", "revalidatePath('/orders')"),
        ("cache", "java", '@CacheEvict("orders")'),
        ("cache", "php", "Cache::remember('orders', 60, $load);"),
        ("cache", "go", "s.redisClient.Del(ctx, key)"),
        ("provider", "py", "stripe.Refund.create(charge=charge)"),
        ("provider", "py", "requests.post(url, json=body)"),
        ("provider", "ts", "const reply = await fetch(url)"),
        ("provider", "go", "reply, err := http.Get(url)"),
        ("provider", "rb", "Faraday.get(url)"),
        ("release", "py", '__version__ = "1.2.0"'),
        ("release", "sh", "docker push shop:latest"),
    ],
)
def test_code_that_does_the_risky_thing_hits_its_risk(risk, suffix, code):
    assert hit(f"src/shop.{suffix}", code) == [risk]


@pytest.mark.parametrize(
    ("path", "risk"),
    [
        ("shop/migrations/0002_total.py", "data"),
        ("db/migrate/1_orders.rb", "data"),
        ("shop/permissions.py", "permission"),
        (".github/workflows/ship.yml", "release"),
        ("api/Dockerfile", "release"),
        ("infra/main.tf", "release"),
        ("package.json", "release"),
    ],
)
def test_a_path_can_hit_a_risk(path, risk):
    assert hit(path) == [risk]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "# order.save()"),
        ("a.py", 'def f():\n    """Calls order.save() and cache.set(key)."""'),
        ("a.py", "from shop import has_permission, send_mail"),
        ("a.py", "image.save(path)"),
        ("a.py", "async def total():\n    await price()"),
        ("a.py", "author = post.author; cached = None; with block: pass"),
        ("a.js", "const [header] = jwt.split('.'); canvas.save(); items.delete(x)"),
        ("a.java", " * Not synchronized."),
        ("a.go", 'log.Print("cargo build(")'),
        ("tests/test_a.py", "order.save()"),
        ("src/a.test.ts", "await fetch(url)"),
        ("docs/migrations/a.md", "order.save()"),
        ("vendor/x/tests/a.py", "order.save()"),
    ],
)
def test_mentions_look_alikes_and_tests_hit_nothing(path, code):
    assert hit(path, code) == []


REFUND = "@Transactional @PreAuthorize(ADMIN) void refund() {}"


@pytest.mark.parametrize(
    "path",
    [
        "src/main/java/com/example/demo/Orders.java",
        "app/src/main/kotlin/io/sample/test/Orders.kt",
        "shared/src/commonMain/kotlin/demo/Orders.kt",
        "core/src/main/scala-2.13/bench/Orders.scala",
        "src/main/java/com/shop/vendor/Orders.java",
        "src/org/example/Orders.java",
        "java/com/example/Orders.java",
    ],
)
def test_the_name_of_a_jvm_package_switches_no_risk_off(path):
    assert hit(path, REFUND) == ["permission", "data"]


@pytest.mark.parametrize("root", ["src/test/java", "app/src/androidTest/java", "samples/src/main/java", "javatests"])
def test_a_folder_above_the_packages_still_marks_tests_and_samples(root):
    assert hit(f"{root}/com/example/Orders.java", REFUND) == []


SHOP = {
    "waypost.yaml": """\
risks:
  data: {patterns: ['ledger\\.post'], paths: ['!scripts/**'], rules: [data.md], approve: true}
  money: {summary: Rounding, paths: [src/money.py]}
""",
    "data.md": "Write in one transaction.\n",
    "src/a.py": "def a():\n    x = 1\n    ledger.post(x)\n\n\ndef b():\n    order.save()\n    cache.set(1, 2)\n",
    "src/money.py": "x = 1\n",
    "scripts/seed.py": "order.save()\nledger.post(1)\n",
}


def risks(project, *locators, pinned=None):
    found = project.workspace.rules.risks([labelled(project, each) for each in locators], pinned=pinned)
    return {risk.name: risk for risk in found}


def test_the_teams_triggers_add_to_a_built_in_risk_and_say_where_they_hit(repo):
    found = risks(repo(SHOP), "src/a.py#a", "src/a.py#b", "src/money.py", "scripts/seed.py")
    assert {name: (risk.approve, [*map(str, risk.places)]) for name, risk in found.items()} == {
        "data": (True, ["src/a.py#L3", "src/a.py#L7"]),
        "cache": (False, ["src/a.py#L8"]),
        "money": (False, ["src/money.py"]),
    }
    assert [rule.passage.text for rule in found["data"].rules] == ["Write in one transaction.\n"]
    assert found["money"].summary == "Rounding"


def test_an_edit_of_the_config_does_not_loosen_a_pinned_one(repo):
    project = repo(SHOP)
    pinned = project.workspace.repos.main.configs.at()
    project.write("waypost.yaml", "")
    assert risks(project, "src/a.py#a") == {}
    data = risks(project, "src/a.py#a", pinned=pinned)["data"]
    assert data.approve and data.rules[0].passage.trust == "rule"


def test_a_package_cannot_switch_off_the_roots_risk(repo):
    project = repo({**SHOP, "src/waypost.yaml": "risks: {data: {paths: ['!**'], approve: false}}\n"})
    assert risks(project, "src/a.py#a")["data"].approve


def test_a_pattern_that_stalls_counts_as_a_hit(repo):
    project = repo({"waypost.yaml": "risks: {slow: {patterns: '(a|aa)+$'}}\n", "a.py": "a" * 80 + "!\n"})
    assert list(risks(project, "a.py")) == ["slow"]


def test_a_risks_page_has_its_questions_and_its_rules(repo):
    rules = repo(SHOP).workspace.rules
    page = rules.risk("data").text
    assert all(part in page for part in (*BUILT_IN["data"].questions, "approval", "Write in one transaction."))
    with pytest.raises(NotFound) as refused:
        rules.risk("mony")
    assert refused.value.candidates[0] == "money"
