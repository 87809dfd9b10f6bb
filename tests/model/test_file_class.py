"""A path alone tells what kind of file it is."""

import pytest

from support.rules import labelled
from waypost.model.file_class import SOURCE, FileClass, Role, classify

TEST, DOC, EXAMPLE, DATA, OUTDATED = Role

CLASSES = {
    "shop/pay.py": FileClass("code", SOURCE, "Python"),
    "Makefile": FileClass(),
    "build.gradle.kts": FileClass(),
    "include/pay.H": FileClass("code", SOURCE, "C header"),
    "tests/helpers.py": FileClass("code", TEST, "Python"),
    "web/cart.test.tsx": FileClass("code", TEST, "TypeScript"),
    "typings/index.test-d.ts": FileClass("code", TEST, "TypeScript"),
    "Shop.UnitTests/Cart.cs": FileClass("code", TEST, "C#"),
    "latest/contest.py": FileClass("code", SOURCE, "Python"),
    "examples/pay.go": FileClass("code", EXAMPLE, "Go"),
    "README": FileClass("doc", DOC),
    "docs/pay.txt": FileClass("doc", DOC),
    "docs/requirements.txt": FileClass("code", DOC),
    "requirements.txt": FileClass(),
    "guides/build.rb": FileClass("code", DOC, "Ruby"),
    "app/guides/models.py": FileClass("code", SOURCE, "Python"),
    "deploy/values.yaml": FileClass("config", DATA),
    ".gitignore": FileClass("config", DATA),
    # Records of the past.
    "CHANGELOG.md": FileClass("doc", DOC | OUTDATED),
    "docs/releases/1.2.txt": FileClass("doc", DOC | OUTDATED),
    "app/releases/models.py": FileClass("code", SOURCE, "Python"),
    "app/legacy/pay.py": FileClass("code", OUTDATED, "Python"),
    # Another project's code.
    "web/node_modules/x/i.js": FileClass("code", OUTDATED, "JavaScript", vendored=True),
    "extern/zlib/inflate.c": FileClass("code", OUTDATED, "C", vendored=True),
    "shop/static/js/vendor/chart.js": FileClass("code", OUTDATED, "JavaScript", vendored=True),
    "ios/Pods/Pay/Pay.swift": FileClass("code", OUTDATED, "Swift", vendored=True),
    "api/vendor/github.com/a/b/c.go": FileClass("code", OUTDATED, "Go", vendored=True),
    "deps/billing/charge.c": FileClass("code", SOURCE, "C"),
    "internal/pods/evict.go": FileClass("code", SOURCE, "Go"),
    "app/vendor/payouts.rb": FileClass("code", SOURCE, "Ruby"),
    "external/stripe.py": FileClass("code", SOURCE, "Python"),
    "app/api/deps/auth/user.py": FileClass("code", SOURCE, "Python"),
    # A tool's output.
    "uv.lock": FileClass("config", DATA, generated=True),
    "api_pb2.py": FileClass("code", SOURCE, "Python", generated=True),
    "ui/dist/app.js": FileClass("code", SOURCE, "JavaScript", generated=True),
    "dist/plan.py": FileClass("code", SOURCE, "Python"),
    "coverage/lcov.info": FileClass(generated=True),
    "coverage/report.py": FileClass("code", SOURCE, "Python"),
    "shop.egg-info/PKG-INFO": FileClass(generated=True),
    # The names of JVM packages count for nothing.
    "src/main/java/com/example/demo/Pay.java": FileClass("code", SOURCE, "Java"),
    "src/main/kotlin/shop/vendor/legacy/Pay.kt": FileClass("code", SOURCE, "Kotlin"),
    "src/main/java/com/example/PayTest.java": FileClass("code", TEST, "Java"),
    "src/test/java/com/example/Carts.java": FileClass("code", TEST, "Java"),
    "src/testFixtures/java/shop/Carts.java": FileClass("code", TEST, "Java"),
    "samples/src/main/java/com/shop/Pay.java": FileClass("code", EXAMPLE, "Java"),
    "src/main/__tests__/window.ts": FileClass("code", TEST, "TypeScript"),
    "src/net/example/Pay.java": FileClass("code", SOURCE, "Java"),
    "org/example/Pay.java": FileClass("code", SOURCE, "Java"),
    # An app's folders are its features.
    "app/samples/models.py": FileClass("code", SOURCE, "Python"),
    "web/app/docs/page.tsx": FileClass("code", SOURCE, "TypeScript"),
    "web/app/docs/setup.txt": FileClass("doc", DOC),
    "examples/shop/app/samples/models.py": FileClass("code", EXAMPLE, "Python"),
    # Folders.
    "tests/": FileClass(role=TEST),
    "deps/": FileClass(),
    "vendor/lua/": FileClass(role=OUTDATED, vendored=True),
    "": FileClass(),
}


@pytest.mark.parametrize("path", CLASSES)
def test_a_path_has_one_class(path):
    assert classify(path) == CLASSES[path]


@pytest.mark.parametrize(
    ("folder", "own"), [("vendor/lua", False), ("deps/billing", True), ("app/releases", True), ("app/api/deps", True)]
)
def test_the_map_and_the_ranker_agree_on_whose_code_it_is_and_a_risk_fires_either_way(repo, folder, own):
    path = f"{folder}/orders.py"
    project = repo({path: "def refund(order):\n    order.save()\n", "main.py": "def start():\n    pass\n"})
    ranked = [dict(hit.parts) for hit in project.search("refund an order").hits if hit.path == path]
    assert ["role" in parts for parts in ranked] == ([False] if own else [])
    assert ("not mapped" not in project.read_one(".").text) == own
    assert project.workspace.rules.risks([labelled(project, path)])
