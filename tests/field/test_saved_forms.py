"""However a file was encoded, and whatever ends its lines, it is found, read and checked like a clean one."""

import codecs
import json

import pytest

SOURCE = "# {}\ndef refund():\n    return 1\n\n\ndef book():\n    return refund()\n"
WESTERN = "Größe für Käufer"

ENCODED = [
    ("utf-8-sig", WESTERN),
    ("utf-16", WESTERN),
    ("utf-16-le", WESTERN),
    ("utf-16-be", WESTERN),
    ("utf-16-le", "Возврат денег покупателю"),
    ("utf-16-be", "返金の処理を行う、一度だけ"),
    ("utf-32", WESTERN),
    ("cp1252", "“Größe” – 5 €"),
    ("cp1252", "Größe"),
    ("cp1252", "Informação e ações"),
    ("cp1251", "Возврат денег покупателю"),
    ("cp932", "返金の処理を行う"),
    ("euc_jp", "返金の処理を行う関数です"),
    ("gbk", "处理退款的函数，只能调用一次"),
    ("euc_kr", "환불을 처리하는 함수입니다"),
]
DECLARED = [
    ("a.py", "# -*- coding: {} -*-\n# {}\n", "koi8-r", "Возврат"),
    ("a.py", "#!/usr/bin/python\n# coding={}\n# {}\n", "iso-8859-2", "Zażółć gęślą"),
    ("a.rb", "# encoding: {}\n# {}\n", "windows-1253", "Επιστροφή"),
    ("a.xml", '<?xml version="1.0" encoding="{}"?>\n<a>{}</a>\n', "ISO-8859-9", "Değişiklik"),
    ("a.html", '<html><head>\n<meta charset="{}">\n</head>{}</html>\n', "windows-1250", "Příliš"),
    ("a.css", '@charset "{}";\n/* {} */\n', "ISO-8859-15", "5 €"),
]


def test_every_encoding_reads_as_the_same_text_and_is_searched(repo):
    project = repo({f"m{n}.py": SOURCE.format(words).encode(name) for n, (name, words) in enumerate(ENCODED)})
    read = [(name, project.read_one(f"m{n}.py").text) for n, (name, _) in enumerate(ENCODED)]
    assert read == [(name, SOURCE.format(words)) for name, words in ENCODED]
    assert project.search("def book", mode="text").total == len(ENCODED)


@pytest.mark.parametrize(("path", "layout", "encoding", "words"), DECLARED)
def test_a_file_that_declares_its_encoding_is_believed(repo, path, layout, encoding, words):
    text = layout.format(encoding, words)
    assert repo({path: text.encode(encoding)}, git=False).read_one(path).text == text


@pytest.mark.parametrize("name", ["nonsense", "utf-16", "hex", "rot13", "unicode_escape", "utf-7", "idna", "ascii"])
def test_a_declaration_that_cannot_be_true_is_passed_over(repo, name):
    text = f"# coding: {name}\n# café \\x41 +AGE-\n"
    assert repo({"a.py": text.encode("cp1252")}, git=False).read_one("a.py").text == text


@pytest.mark.parametrize("end", ["\r\n", "\r", "\r\r\n"])
def test_other_line_ends_change_no_line_number_and_no_version(repo, end):
    project = repo({"pay.py": SOURCE.format(WESTERN)})
    clean = project.read_one("pay.py#book")
    project.write("pay.py", SOURCE.format(WESTERN).replace("\n", end))
    assert project.status(clean.locator) == "fresh"
    assert [hit.start_line for hit in project.search(r"refund\(\)$", mode="regex").hits] == [7]


@pytest.mark.parametrize("odd", ["\f", "\v", "\x1c", "\x85", "\u2028", "\u2029", "\r"])
def test_no_other_separator_shifts_a_line_in_any_kind_of_file(repo, odd):
    project = repo(
        {
            "a.py": f"x = '{odd}'\ndef wanted():\n    pass\n",
            "a.md": f"a{odd}b\n# wanted\ntext\n",
            "a.rst": f"a{odd}b\n\nwanted\n======\n",
            "a.toml": f"# a{odd}b\nwanted = 1\n",
        }
    )
    lines = {hit.path: hit.start_line for hit in project.search("wanted", mode="text").hits}
    assert lines == {"a.py": 2, "a.md": 2, "a.rst": 3, "a.toml": 2}
    assert {path: project.read_one(f"{path}#wanted").start_line for path in lines} == lines


def test_a_nul_in_a_string_does_not_make_source_binary_and_text_in_a_binary_does_not_make_it_source(repo):
    source = SOURCE.format(WESTERN) * 2
    project = repo({"a.py": f"SEPARATOR = '\0'\n{source}", "a.bin": f"\0\1\2{source}"})
    assert {hit.path for hit in project.search("def book", mode="text").hits} == {"a.py"}


def test_a_second_byte_order_mark_or_a_cut_character_loses_no_file(repo):
    text = SOURCE.format(WESTERN)
    files = {"cut16.py": text.encode("utf-16") + b"\n", "cut8.py": f"{text}# é".encode()[:-1]}
    project = repo(files | {"twice.py": codecs.BOM_UTF8 * 2 + b"def book():\n    pass\n"})
    assert project.search("def book", mode="text").total == 3
    assert project.read_one("twice.py#book").text == "def book():\n    pass\n"


@pytest.mark.parametrize("name", ["a.ipynb", "A.IPYNB"])
def test_no_picture_in_a_notebook_is_served(repo, name):
    picture = "iVBORw0KGgo" + "QUJD" * 5000
    cells = [
        {"cell_type": "markdown", "source": "![](attachment:a.png)", "attachments": {"a.png": {"image/png": picture}}},
        {"cell_type": "markdown", "source": [f"Before ![plot](data:image/png;base64,{picture}) after"]},
        {"cell_type": "code", "source": ["plot()"], "outputs": [{"data": {"image/png": picture}}]},
    ]
    project = repo({name: json.dumps({"cells": cells}, indent=1).replace("\n", "\r\n").encode("utf-16")})
    text = project.read(name).text
    assert "plot()" in text and ") after" in text and "QUJD" not in text


def test_a_notebook_with_a_merge_conflict_is_served_as_saved_and_says_so(repo):
    saved = '{"cells": [\n<<<<<<< ours\n]}\n'
    piece = repo({"a.ipynb": saved}, git=False).read_one("a.ipynb")
    assert (piece.text, piece.flags) == (saved, ("not a valid notebook, shown as saved",))
