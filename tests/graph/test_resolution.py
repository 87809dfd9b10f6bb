"""A call is tied to its definition through imports, receivers and classes, in every language."""

import pytest

# Each project defines `pay` twice. Its one call of that name means the one in the file that is named first.
PROJECTS = {
    "python re-export": {
        "src/shop/cards.py": "def pay():\n    pass\n",
        "src/shop/__init__.py": "from .cards import *\n",
        "app.py": "import shop as s\ndef go():\n    s.pay()\n",
        "other.py": "def pay():\n    pass\n",
    },
    "python diamond": {
        "c.py": "from a import A\nclass C(A):\n    def pay(self): pass\n",
        "a.py": "class A:\n    def pay(self): pass\nclass B(A): pass\n",
        "app.py": "from a import B\nfrom c import C\nclass D(B, C):\n    def go(self):\n        self.pay()\n",
    },
    "python field": {
        "card.py": "class Card:\n    def pay(self): pass\n",
        "cash.py": "class Cash:\n    def pay(self): pass\n",
        "app.py": "from card import Card\nclass App:\n    def __init__(self):\n        self.card = Card()\n"
        "    def go(self):\n        self.card.pay()\n",
    },
    "javascript": {
        "lib/card.js": "function pay() {}\nmodule.exports = { pay };\n",
        "cash.js": "export function pay() {}\n",
        "app.js": "const card = require('./lib/card');\nfunction go() {\n  card.pay();\n}\n",
    },
    "typescript": {
        "src/lib/card.ts": "export class Card { pay() {} }\n",
        "src/lib/index.ts": "export * from './card.js';\n",
        "src/cash.ts": "export class Cash { pay() {} }\n",
        "src/app.ts": "import {Card} from '@/lib';\nclass App {\n  constructor(private card: Card) {}\n"
        "  go() { this.card.pay() }\n}\n",
    },
    "typescript paths": {
        "libs/money/src/index.ts": "export function pay() {}\n",
        "libs/any/money.ts": "export function pay() {}\n",
        "tsconfig.base.json": '\ufeff{ // shared\r\n "compilerOptions": {"paths": {\r\n'
        '"@org/*": ["libs/any/*"], /* "x": [] */ "@org/money": ["gone.ts", "libs/money/src/index.ts",],}}}',
        "apps/shop/tsconfig.json": '{"extends": ["@tsconfig/strict", "../../tsconfig.base"]}',
        "apps/shop/src/app.ts": "import {pay} from '@org/money';\nfunction go() { pay() }\n",
    },
    "typescript longest path pattern": {
        "web/src/cards/visa.ts": "export function pay() {}\n",
        "web/src/cash/visa.ts": "export function pay() {}\n",
        "web/tsconfig.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"*": ["cash/*"], "#c/*": ["cards/*"]}}}',
        "web/src/app.ts": "import {pay} from '#c/visa.js';\nfunction go() { pay() }\n",
    },
    "javascript base url": {
        "src/lib/card.js": "export function pay() {}\n",
        "lib/card.js": "export function pay() {}\n",
        "jsconfig.json": '{"extends": "./jsconfig.json", "compilerOptions": {"baseUrl": "./src"}}',
        "src/pages/tsconfig.json": '{"compilerOptions": {"paths": 3, "baseUrl": []}, "extends": {}}',
        "src/tsconfig.json": '{"compilerOptions": ',
        "src/pages/app.js": "import {pay} from 'lib/card';\nfunction go() { pay() }\n",
    },
    "go": {
        "card/pay.go": "package card\nfunc (c *Card) pay() {}\n",
        "card/card.go": "package card\ntype Card struct{}\n",
        "cash/cash.go": "package cash\ntype Card struct{}\nfunc (c *Card) pay() {}\n",
        "go.mod": "module example.com/shop\n",
        "app.go": 'package app\nimport "example.com/shop/card"\nfunc Go(c *card.Card) {\n\tc.pay()\n}\n',
    },
    "rust": {
        "src/card.rs": "pub struct Card;\nimpl Card {\n  fn new() -> Self { Card }\n  fn pay(&self) {}\n}\n",
        "src/cash.rs": "pub struct Cash;\nimpl Cash { fn pay(&self) {} }\n",
        "src/lib.rs": "use crate::card::Card;\nfn go() {\n  let c = Card::new();\n  c.pay();\n}\n",
    },
    "java": {
        "shop/card/Card.java": "class Card { void pay() {} }\n",
        "shop/cash/Card.java": "class Card { void pay() {} }\n",
        "shop/App.java": "import shop.card.Card;\nclass App {\n  Card card;\n  void go() { card.pay(); }\n}\n",
    },
    "c": {
        "card.c": "void pay(void) {}\n",
        "card.h": "void pay(void);\n",
        "cash.c": "static void pay(void) {}\n",
        "app.c": '#include "card.h"\nvoid go(void) {\n  pay();\n}\n',
    },
    "c++": {
        "card.cc": "void Card::pay() {}\n",
        "card.h": "class Card {\n  void pay();\n};\n",
        "cash.cc": "struct Cash { void pay() {} };\n",
        "app.cc": "void go(const Card& card) {\n  card.pay();\n}\n",
    },
    "c#": {
        "Card.cs": "class Card { public void pay() {} }\n",
        "Cash.cs": "class Cash { public void pay() {} }\n",
        "App.cs": "class App : Card {\n  void go() { pay(); }\n}\n",
    },
    "ruby": {
        "card.rb": "module Card\n  def pay\n  end\nend\n",
        "cash.rb": "class Cash\n  def pay\n  end\nend\n",
        "app.rb": "class App\n  include Card\n  def go\n    pay\n  end\nend\n",
    },
    "php": {
        "src/Ways/Card.php": "<?php trait Card { function pay() {} }\n",
        "src/Cash.php": "<?php class Cash { function pay() {} }\n",
        "src/App.php": "<?php class App {\n  use Ways\\Card;\n  function go() { $this->pay(); }\n}\n",
    },
    "kotlin": {
        "Card.kt": "class Card {\n  fun pay() {}\n}\n",
        "Cash.kt": "class Cash {\n  fun pay() {}\n}\n",
        "App.kt": "fun go() {\n  val card = Card()\n  card.pay()\n}\n",
    },
    "swift": {
        "Paying.swift": "extension Card {\n  func pay() {}\n}\n",
        "Card.swift": "struct Card {}\nstruct Cash {\n  func pay() {}\n}\n",
        "App.swift": "func go(card: Card) {\n  card.pay()\n}\n",
    },
    "scala": {
        "Card.scala": "object Card {\n  def pay() = 1\n}\n",
        "Cash.scala": "object Cash {\n  def pay() = 1\n}\n",
        "App.scala": "object App {\n  def go() = Card.pay()\n}\n",
    },
    "elixir": {
        "lib/card.ex": "defmodule Shop.Card do\n  def pay(), do: 1\nend\n",
        "lib/cash.ex": "defmodule Card do\n  def pay(), do: 1\nend\n",
        "lib/app.ex": "defmodule App do\n  def go() do\n    Shop.Card.pay()\n  end\nend\n",
    },
    "lua": {
        "lua/shop/card/init.lua": "local M = {}\nfunction M.pay() end\nreturn M\n",
        "lua/shop/cash.lua": "local M = {}\nfunction M.pay() end\nreturn M\n",
        "app.lua": 'local card = require("shop.card")\nlocal function go()\n  card.pay()\nend\n',
    },
    "zig": {
        "lib/card.zig": "pub fn pay() void {}\n",
        "src/card.zig": "pub fn pay() void {}\n",
        "src/app.zig": 'const card = @import("../lib/card.zig");\nfn go() void {\n  card.pay();\n}\n',
    },
    "haskell": {
        "Shop/Card.hs": "module Shop.Card where\npay x = 1\n",
        "Shop/Cash.hs": "module Shop.Cash where\npay x = 1\n",
        "App.hs": "import qualified Shop.Card as C\ngo = C.pay 1\n",
    },
    "vue": {
        "src/format.ts": "export function pay() {}\n",
        "format.ts": "export function pay() {}\n",
        "src/App.vue": "<script setup>\nimport {pay} from './format'\nfunction go() {\n  pay()\n}\n</script>\n",
    },
    "bash": {
        "lib/card.sh": "pay() { :; }\n",
        "lib/cash.sh": "pay() { :; }\n",
        "app.sh": ". ./lib/card.sh\ngo() {\n  pay\n}\n",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_call_is_resolved_to_the_right_one_of_two_namesakes(repo, name):
    project = repo(PROJECTS[name], git=False)
    right = next(iter(PROJECTS[name]))

    callees = project.search("Go" if name == "go" else "go", mode="callees").hits
    assert [(hit.path, hit.note) for hit in callees if hit.symbol.endswith("pay")] == [(right, "resolved")]
    callers = project.search(f"{right}#pay", mode="callers").hits
    assert [(hit.symbol.lower().rpartition(".")[2], hit.note) for hit in callers] == [("go", "resolved")]
