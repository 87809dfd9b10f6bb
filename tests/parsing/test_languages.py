"""Each language yields its definitions, calls and imports."""

from textwrap import dedent

import pytest

from waypost.index.parsing import language_of, parse_text, parser_key


def parsed(path, text):
    return parse_text(path, dedent(text).lstrip("\n"))


def outline(path, text):
    return [f"{each.start}-{each.end} {each.kind} {each.name}" for each in parsed(path, text).symbols]


def calls(path, text):
    return [f"{each.receiver}>{each.name}".lstrip(">") for each in parsed(path, text).calls]


def test_python_spans_hold_decorators_and_names_are_dotted():
    text = """
        LIMIT = 3
        @cached
        class Cart(Base, mixins.Sized):
            field = 1
            async def add(self,
                          item,  # what to add
            ) -> None:
                # a remark
                def check(): pass
    """
    assert outline("a.py", text) == [
        "1-1 constant LIMIT",
        "2-9 class Cart",
        "4-4 variable Cart.field",
        "5-9 method Cart.add",
        "9-9 function Cart.add.check",
    ]
    _, cart, _, add, _ = parsed("a.py", text).symbols
    assert (cart.line, cart.bases) == (3, ("Base", "mixins.Sized"))
    assert add.signature == "async def add(self, item) -> None"


def test_javascript_functions_are_found_however_they_are_bound():
    text = """
        const fs = require('fs');
        /** Doc. */
        export const total = async (items) => {
          return 1;
        };
        exports.save = function () {};
        Cart.prototype.add = function () {};
        const api = { get() {}, put: () => 1 };
        module.exports = function main() {};
        describe('a cart', () => {
          it("doesn't leak", () => {});
        });
    """
    assert outline("a.js", text) == [
        "2-5 function total",
        "6-6 function save",
        "7-7 method Cart.add",
        "8-8 constant api",
        "8-8 method api.get",
        "8-8 method api.put",
        "9-9 function main",
        "10-12 test a-cart",
        "11-11 test doesnt-leak",
    ]


def test_signatures_of_short_functions_leave_out_their_bodies():
    text = "function a(x) {\n  return x;\n}\nconst b = (y) => y + 1;\nclass C { d(z) { return z; } }\n"
    signatures = [each.signature for each in parse_text("a.js", text).symbols]
    assert signatures == ["function a(x)", "const b = (y)", "class C", "d(z)"]


DEFINITIONS = {
    "a.ts": (
        """
        export interface Store<in out T> { get(key: string): T }
        export type Id = string;
        class Api {
          // Lists.
          @Get('/')
          list(): void {}
        }
        """,
        ["1-1 interface Store", "1-1 method Store.get", "2-2 type Id", "3-7 class Api", "4-6 method Api.list"],
    ),
    "a.tsx": ("export const Row = memo(() => {\n  return <td />;\n});\n", ["1-3 function Row"]),
    "a.go": (
        """
        package cart

        const (
            // Limit is the most.
            Limit = 3
            least = 1
        )

        type Cart[T any] struct{}

        // Add adds.
        func (c *Cart[T]) Add() {}
        """,
        ["4-5 constant Limit", "6-6 constant least", "9-9 struct Cart", "11-12 method Cart.Add"],
    ),
    "a.rs": (
        """
        //! The crate.
        /// A cart.
        #[derive(Debug)]
        pub struct Cart<T>(T);
        impl<T> Cart<T> {
            cfg_net! {
                pub fn send(&self) {}
            }
            fn add(&self) {}
        }
        """,
        ["2-4 struct Cart", "5-10 extension Cart", "7-7 method Cart.send", "9-9 method Cart.add"],
    ),
    "A.java": (
        """
        package shop;
        class Cart {
            static final int LIMIT = 3;
            @Test void first() {}
            /** Doc. */
            @Override
            public void add() {}
        }
        """,
        ["2-8 class Cart", "3-3 constant Cart.LIMIT", "4-4 method Cart.first", "5-7 method Cart.add"],
    ),
    "a.c": (
        """
        #define LIMIT 3 /* the most */
        typedef struct cart { int n; } cart;
        int size(void);
        static char **names(void)
        {
            int local = 1;
        }
        """,
        ["1-1 constant LIMIT", "2-2 struct cart", "3-3 declaration size", "4-7 function names"],
    ),
    "a.cc": (
        """
        namespace shop {
        SHOP_NAMESPACE_BEGIN
        class SHOP_VISIBLE Cart : public Base<int> {
          int size() const;
          bool operator==(const Cart&) const { return true; }
        };
        template <class T>
        int& Box<T>::get() { return x; }
        TEST(CartTest, Adds) {}
        }
        """,
        [
            "3-6 class Cart",
            "4-4 declaration Cart.size",
            "5-5 method Cart.operator==",
            "7-8 method Box.get",
            "9-9 test CartTest.Adds",
        ],
    ),
    "A.cs": (
        """
        namespace Shop.Carts {
          class Cart {
            public int Size { get; }
            /// <summary>Adds.</summary>
            [Obsolete]
            public void Add() {}
          }
        }
        """,
        ["2-7 class Cart", "3-3 property Cart.Size", "4-6 method Cart.Add"],
    ),
    "a.rb": (
        """
        module Shop
          class Cart
            attr_reader :size
            # Empties it.
            def self.clear!
            end
          end
        end
        """,
        ["2-7 class Cart", "3-3 property Cart.size", "4-6 method Cart.clear!"],
    ),
    "a.php": (
        "<?php\nnamespace Shop;\ntrait Adds {\n  #[Pure]\n  public function add() {}\n}\n",
        ["3-6 trait Adds", "4-5 method Adds.add"],
    ),
    "a.kt": (
        """
        package shop

        class Cart {
            companion object {
                fun make() = Cart()
            }
        }

        /** Doc. */
        fun Cart.total(): Int = 1
        """,
        ["3-7 class Cart", "5-5 method Cart.make", "9-10 function total"],
    ),
    "a.swift": (
        "struct Cart {\n  init() {}\n}\nextension Cart {\n  /// Doc.\n  @objc func add(_ n: Int) {}\n}\n",
        ["1-3 struct Cart", "2-2 method Cart.init", "4-7 extension Cart", "5-6 method Cart.add"],
    ),
    "a.scala": (
        "package shop\nobject Cart {\n  val limit = 3\n  @inline\n  def add(n: Int): Int = n\n}\n",
        ["2-6 object Cart", "3-3 property Cart.limit", "4-5 method Cart.add"],
    ),
    "a.sh": (
        "#!/bin/sh\nLIMIT=3\n# Says it.\nlog::info() {\n  x=1\n}\n",
        ["2-2 constant LIMIT", "3-6 function log::info"],
    ),
    "a.bats": ('@test "adds an item" {\n  run add\n}\n', ["1-3 test adds-an-item"]),
}


@pytest.mark.parametrize("path", DEFINITIONS)
def test_definitions_come_with_their_docs_and_without_file_wide_namespaces(path):
    text, expected = DEFINITIONS[path]
    assert outline(path, text) == expected
    assert not parsed(path, text).problem


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "a.b.filter(x=')').get(f(1))\nhooks[k]()", ["a.b>filter", "a.b.filter()>get", "f", "hooks[]>()"]),
        ("a.ts", "await get<T>(); a?.b!.c(); new ns.K(); f.call(this)", ["get", "a.b>c", "ns>K", "f", "f>call"]),
        ("a.tsx", "const x = <div><Row /></div>", ["Row"]),
        ("a.rs", "fn f() { Vec::<u8>::new(); assert!(c.ok(g(1))); }", ["Vec::>new", "assert", "c>ok", "g"]),
        ("a.c", "#define TWICE(x) do { if (x) once(x); } while (0)\n", ["once"]),
        ("a.cc", "void f() { ns::a::g<int>(); p->h(); }", ["ns.a::>g", "p>h"]),
        ("A.java", "class A { void f() { xs.forEach(this::g); new Box<T>(); } }", ["xs>forEach", "this>g", "Box"]),
        ("A.cs", "class A { void F() { c?.Add<int>(); base.F(); } }", ["c>Add", "base>F"]),
        ("a.php", "<?php $this->a?->b(); K::c();", ["this.a>b", "K>c"]),
        ("a.rb", "def f(a)\n  b = a\n  flush\n  b&.go(size)\nend", ["flush", "b>go", "size"]),
        ("a.swift", "func f() { rows[0]; c?.add(1); run { } }", ["c>add", "run"]),
        ("a.kt", "fun f() {\n  if (!ready()) c?.add(1)\n}", ["ready", "c>add"]),
    ],
)
def test_calls_come_with_their_receivers(path, text, expected):
    assert calls(path, text) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "import a.b as c\nfrom ..d import e, f as g", [("a.b", "", "c"), ("..d", "e", ""), ("..d", "f", "g")]),
        ("a.js", "import D, {a as b} from './x'", [("./x", "default", "D"), ("./x", "a", "b")]),
        ("a.js", "const {a} = require('x')", [("x", "a", "")]),
        ("a.rs", "use a::{self, b::{c as d, *}};", [("", "a", ""), ("a.b", "c", "d"), ("a.b", "*", "")]),
        ("A.java", "import static a.B.c;", [("a.B", "c", "")]),
        ("a.scala", "import a.{B => C, _}", [("a", "B", "C"), ("a", "*", "")]),
        ("a.php", "<?php use A\\{B, C as D};", [("A", "B", ""), ("A", "C", "D")]),
        ("a.go", 'package a\nimport h "net/http"', [("net/http", "", "h")]),
    ],
)
def test_imports_are_split_into_module_name_and_alias(path, text, expected):
    assert [each[:3] for each in parse_text(path, text).imports] == expected


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("bin/deploy", "#!/usr/bin/env -S bash -e\nf() { :; }\n", "bash"),
        ("manage", "#!/usr/bin/python3.11\n", "python"),
        ("LICENSE", "def f(): pass\n", ""),
        ("Rakefile", "", "ruby"),
        ("a.h", "int f(void);\n", "c"),
        ("a.h", "namespace a {\n}\n", "cpp"),
        ("A.PY", "", "python"),
        ("config.yaml.example", "a: 1\n", "yaml"),
        ("style.css", "a {}\n", ""),
    ],
)
def test_the_language_comes_from_the_name_and_else_from_the_content(path, text, language):
    assert parse_text(path, text).language == language


def test_files_share_a_parser_key_only_if_they_parse_alike():
    assert parser_key("a/b.py") == parser_key("c.pyi")
    assert len({parser_key(path) for path in ("a.c", "a.h", "a.cc", "a.txt", "a.rst", "run", "a.css")}) == 7
    assert (language_of("a.kt"), language_of("a.txt")) == ("kotlin", "")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def before():\n    pass\n\ndef broken(a,\n    x = [1\n\ndef after():\n    pass\n"),
        ("a.js", "function before() {\n}\n\nfunction broken() {\n  if (x {\n\nfunction after() {\n}\n"),
        ("a.go", "func before() {\n}\n\nfunc broken() {\n  x := f(\n\nfunc after() {\n}\n"),
        ("a.rb", "def before\nend\n\ndef broken\n  if x\n\ndef after\nend\n"),
        ("a.c", "int before() {\n}\n\nint broken() {\n  if (x) {\n\nint after() {\n}\n"),
        ("a.rs", "fn before() {\n}\n\nfn broken() {\n  let x = (\n\nfn after() {\n}\n"),
    ],
)
def test_a_half_written_function_leaves_its_neighbours_whole(path, text):
    spans = {each.name: (each.start, each.end) for each in parse_text(path, text).symbols}
    assert spans == {"before": (1, 2), "broken": (4, 5), "after": (7, 8)}


def test_branches_of_an_if_that_each_open_a_brace_do_not_hide_what_follows():
    text = "void f() {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n    g();\n  }\n}\n\nvoid h() {\n}\n"
    assert outline("a.c", text) == ["1-9 function f", "11-12 function h"]


def test_only_a_line_feed_ends_a_line():
    assert outline("a.py", "x = '\u2028é'\n\f\ndef f():\n    pass\n") == ["1-1 variable x", "3-4 function f"]


@pytest.mark.parametrize(
    "call",
    [
        "load<typeof import('./a')>('x')",
        'await load<A, typeof import("./a").b>(1)',
        "load<{a: import('./a').B}>('x')",
        "!load<A>(1)",
        "1 + load<A>(1)",
        "load!(1)",
        "(load as any)(1)",
        "load<A>`x`",
    ],
)
def test_typescript_calls_that_the_grammar_misreads_are_found(call):
    assert calls("a.ts", f"const a = {call}\n") == ["load"]


@pytest.mark.parametrize(
    "text",
    [
        "cfg_if! {\n  if #[cfg(unix)] {\n    pub fn size() { a() }\n  } else {\n    fn size() {}\n  }\n}\n",
        "cfg_if::cfg_if! {\n  // why\n  if #[cfg(a)] { fn size() { a() } }\n\n  else if #[cfg(b)] { fn size() {} }\n}",
        "mod sys {\n  cfg_select! { unix =>\n    { fn size() { a() } }\n    _ =>\n    { fn size() {} } }\n}\n",
    ],
)
def test_functions_in_the_branches_of_a_macro_are_definitions(text):
    assert [symbol.line for symbol in parsed("a.rs", text).symbols if symbol.leaf == "size"] == [3, 5]
    assert "a" in calls("a.rs", text)
    assert "size" not in calls("a.rs", text)


def test_quoted_code_and_a_macros_rules_define_nothing():
    text = "macro_rules! m { () => { fn a() {} } }\nfn f() { quote! { fn b() {} }; vec![quote! { fn c() {} }]; }\n"
    assert [symbol.name for symbol in parsed("a.rs", text).symbols] == ["m", "f"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class Cart:\n    _MARKS: tuple = (\n        1,\n    )\n"),
        ("a.ts", "class Cart {\n  static readonly _MARKS = [\n    1,\n  ]\n}\n"),
        ("a.js", "class Cart {\n  static _MARKS = [\n    1,\n  ]\n}\n"),
        ("A.java", "class Cart {\n  static int[] _MARKS = {\n    1,\n  };\n}\n"),
        ("A.cs", "class Cart {\n  static readonly int[] _MARKS = {\n    1,\n  };\n}\n"),
        ("a.php", "<?php class Cart {\n  static $_MARKS = [\n    1,\n  ];\n}\n"),
    ],
)
def test_a_class_attribute_is_a_symbol(path, text):
    assert outline(path, text)[1:] == ["2-4 constant Cart._MARKS"]
