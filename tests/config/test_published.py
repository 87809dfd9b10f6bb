"""The schema, the examples and the manual's samples say what the code accepts."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from waypost.config.loading import Configs
from waypost.config.schema import json_schema

TOP = Path(__file__).parents[2]
SAMPLES = {
    **{
        file.name: file.read_text("utf-8") for file in (TOP / "waypost.yaml", *(TOP / "config/examples").glob("*.yaml"))
    },
    **{
        f"{page.name} {number}": sample
        for page in (TOP / "docs").glob("*.md")
        # A sample that opens with dashes is a doc's front matter.
        for number, sample in enumerate(re.findall(r"```yaml\n(?!---)(.*?)```", page.read_text("utf-8"), re.DOTALL))
    },
}


def test_the_committed_schema_is_the_generated_one():
    committed = json.loads((TOP / "config/waypost.schema.json").read_text("utf-8"))
    assert committed == json_schema(), "Run: python -m waypost.config.schema > config/waypost.schema.json"


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_passes_the_loader_and_the_schema(repo, name):
    path = "pkg/waypost.yaml" if name == "package.yaml" else "waypost.yaml"
    config = Configs(repo({path: SAMPLES[name]}, git=False).root).at(path)
    assert config.files and not config.problems
    jsonschema.validate(yaml.safe_load(SAMPLES[name]), json_schema())


@pytest.mark.parametrize("data", [{"domians": {}}, {"domains": {"a": {"path": "x"}}}, {"version": 2}, {"deny": 5}])
def test_the_schema_refuses_what_is_wrong(data):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, json_schema())
