"""A name that only a generated or vendored file defines."""

from dataclasses import replace

import pytest

from waypost.model.scope import EVERYTHING
from waypost.search.findings import Request
from waypost.search.ranked.search import find

FILES = {
    "app/main.py": "def run():\n    return inflate(OrderStub())\n\n\ndef close():\n    pass\n",
    "app/order_pb2.py": "class OrderStub:\n    def close(self):\n        pass\n\n\ndef unused_helper():\n    pass\n",
    "third_party/zip/index.js": "function inflate(data) {}\nfunction run() {}\n",
}


@pytest.fixture
def hits(repo):
    workspace = repo(FILES).workspace
    workspace.index()

    def search(query, scope=EVERYTHING):
        found = find(workspace.repos.all(), Request(query, scope, 10))
        return [(hit.path, hit.symbol, hit.note) for hit in found.page(0, 10)]

    return search


def test_it_comes_first_with_a_label_and_before_its_uses(hits):
    assert hits("OrderStub") == [("app/order_pb2.py", "OrderStub", "generated"), ("app/main.py", "run", "")]
    assert hits("unusedHelper")[0] == ("app/order_pb2.py", "unused_helper", "generated")
    assert hits("OrderStub.close")[0] == ("app/order_pb2.py", "OrderStub.close", "generated")
    assert hits("inflate")[0] == ("third_party/zip/index.js", "inflate", "vendored")


def test_the_file_stays_out_for_words_and_for_a_name_that_own_code_defines(hits):
    hits("OrderStub")
    assert {path for query in ("run", "close", "the order stub") for path, _, _ in hits(query)} == {"app/main.py"}


def test_the_file_stays_out_of_a_scope_that_lacks_it(hits):
    assert hits("inflate", replace(EVERYTHING.narrow(["app/"]), confined=True)) == [("app/main.py", "run", "")]
