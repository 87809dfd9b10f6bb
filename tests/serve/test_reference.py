import json
import runpy
from pathlib import Path

from waypost.render.tokens import count_tokens
from waypost.serve.server import INSTRUCTIONS
from waypost.serve.tools import ALL, LIGHT

ROOT = Path(__file__).resolve().parents[2]


def listings(tools):
    return [tool.listing().model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]


def test_the_reference_pages_match_the_code():
    pages = runpy.run_path(str(ROOT / "scripts/reference.py"))["pages"]()
    on_disk = {path: (ROOT / path).read_text(encoding="utf-8") for path in pages if (ROOT / path).exists()}
    assert on_disk == pages, "run: python scripts/reference.py"
    assert {f"tools/{file.name}" for file in (ROOT / "tools").iterdir()} <= set(pages)


def test_the_light_tools_and_the_instructions_cost_at_most_600_tokens():
    assert count_tokens(json.dumps(listings(LIGHT))) + count_tokens(INSTRUCTIONS) <= 600


def test_all_eight_tools_and_the_instructions_cost_at_most_1500_tokens():
    assert len(ALL) == 8
    assert count_tokens(json.dumps(listings(ALL))) + count_tokens(INSTRUCTIONS) <= 1500


def test_every_property_has_one_plain_type():
    for listing in listings(ALL):
        assert all(isinstance(each["type"], str) for each in listing["inputSchema"]["properties"].values())
        assert not {"anyOf", "oneOf", "$ref"} & set(json.dumps(listing).split('"'))
