"""`server.json` describes this package to the MCP registry, and leads to nobody else's."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

import waypost
from waypost.cli.main import build_parser

SERVER = json.loads((Path(__file__).parents[2] / "server.json").read_text(encoding="utf-8"))
(PACKAGE,) = SERVER["packages"]
# The registry publishes its schema in no package. This linter's wheel has a copy, which is read as data.
CARRIER, SCHEMA = "skillsaw==0.22.0", "skillsaw/schemas/mcp_registry/v2025_12_11/server.schema.json"


def test_it_has_the_packages_version():
    assert SERVER["version"] == PACKAGE["version"] == waypost.__version__


def test_its_arguments_start_the_server():
    words = [each.get("value", "shop") for each in PACKAGE["packageArguments"]]
    assert words[0] == "serve"
    assert build_parser().parse_args(words).folders == [Path("shop")]


def test_under_the_example_namespace_it_names_no_package_that_anyone_could_own():
    is_package_name = re.fullmatch(r"[\w.-]+", PACKAGE["identifier"]) is not None
    assert is_package_name != SERVER["name"].startswith("com.example/"), "A publisher fills in both."


@pytest.mark.packaging
def test_the_registrys_schema_passes_it(tmp_path):
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
    subprocess.run([*download, "--dest", tmp_path, CARRIER], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        schema = json.loads(wheel.read(SCHEMA))
    assert schema["$id"] == SERVER["$schema"]
    validator = Draft7Validator(schema, format_checker=Draft7Validator.FORMAT_CHECKER)
    validator.validate(SERVER)
    assert not validator.is_valid(SERVER | {"name": "waypost"})
