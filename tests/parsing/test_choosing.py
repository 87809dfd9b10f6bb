"""The parser is chosen by the config, then by what a file declares, then by its name."""

import pytest

from waypost.index.parsing import language_names, language_of, parse_text, parser_key

PHP = "<?php\nfunction shop_total($x) {\n  return shop_round($x);\n}\n"


@pytest.mark.parametrize("path", ["shop.module", "shop.inc", "shop.install", "shop", "shop.txt", "shop.html"])
def test_an_opening_php_tag_makes_php_of_any_file(path):
    parse = parse_text(path, PHP)
    assert (parse.language, [(call.name, call.line) for call in parse.calls]) == ("php", [("shop_round", 3)])
    assert parser_key(path)


@pytest.mark.parametrize(
    ("path", "shebang", "language"),
    [
        ("hook.cgi", "/usr/bin/python3", "python"),
        ("deploy.command", "/bin/bash", "bash"),
        ("tool.sh", "/usr/bin/env ruby", "ruby"),
        ("cli.ts", "/usr/bin/env node", "typescript"),
        ("launcher.scala", "/bin/sh", "scala"),
        ("site.yml", "/usr/bin/env ansible-playbook", "yaml"),
    ],
)
def test_a_shebang_overrules_the_ending_unless_it_only_launches_that_language(path, shebang, language):
    assert parse_text(path, f"#!{shebang}\n").language == language


def test_a_given_language_overrules_the_name_and_the_content():
    text = "#!/usr/bin/env ruby\ndef total():\n    pass\n"
    assert parse_text("rules.js", text, "python").language == language_of("rules.js", "python") == "python"
    assert len({parser_key("a.py"), parser_key("a.py", "python"), parser_key("a.py", "ruby")}) == 3


def test_code_formats_and_components_can_all_be_named():
    assert {"php", "yaml", "text", "vue", "sql", "guessed"} <= set(language_names())
