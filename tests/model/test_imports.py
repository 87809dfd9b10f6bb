import ast
from graphlib import TopologicalSorter
from pathlib import Path

import waypost

PACKAGE = Path(waypost.__file__).parent


def test_no_module_imports_itself_by_any_way():
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for file in PACKAGE.rglob("*.py")
    }
    imports = {
        module: {
            f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in files else node.module
            for node in ast.walk(ast.parse(file.read_bytes()))
            if isinstance(node, ast.ImportFrom) and node.module in files
            for alias in node.names
        }
        for module, file in files.items()
    }
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("waypost.model.locator") < order.index("waypost.calls.answer") < order.index("waypost.workspace")
