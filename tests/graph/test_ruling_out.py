"""Calls are resolved where the source shows the way, and a namesake that a call cannot reach is no candidate."""

import pytest

from waypost.model.scope import EVERYTHING
from waypost.search.graph import CallGraph

GO = "package a\ntype Card struct{}\nfunc (c *Card) Pay(sum int) {}\n"
RUST = "pub struct Card;\nimpl Card {\n  pub fn pay(&self, sum: u8) {}\n}\n"
TS = "export class Card {\n  pay(sum: number) {}\n}\n"
TAX = {"tax.ts": "export function pay() {}\n"}

# The first file defines the subject, `pay`. A line that ends in a word of `Edge.how` must be among its callers in
# that way, and no other line may be.
PROJECTS = {
    "go fields, items and results": {
        "card.go": GO,
        "a.go": """package a
            type Shop struct {
                cards map[string][]*Card
                Wallet
            }
            type Wallet struct{ main *Card }
            func find() (card *Card, err error) {}
            func (s *Shop) run(any interface{}, more ...Card) {
                s.cards["a"][0].Pay(1) // resolved
                for _, each := range s.cards["a"] {
                    each.Pay(1) // resolved
                }
                card := s.Wallet.main
                card.Pay(1) // resolved
                found, _ := find()
                found.Pay(1) // resolved
                any.(*Card).Pay(1) // resolved
                more[0].Pay(1) // resolved
            }""",
    },
    "go foreign types and blocks": {
        "card.go": GO,
        "a.go": """package a
            import ("sync/atomic"; "example.com/bank")
            type Shop struct {
                bank.Teller
                count atomic.Int64
                last atomic.Pointer[Card]
                hooks struct{ Pay func(int) }
            }
            func (s *Shop) run(card *Card, Pay func(int)) {
                s.count.Pay(1)
                s.Pay(1)
                bank.Open().Pay(1)
                Pay(1)
                s.last.Load().Pay(1) // name
                if ok {
                    card := bank.Open()
                    card.Pay(1)
                }
                card.Pay(1) // resolved
            }""",
    },
    "go imports and arguments": {
        "card/card.go": GO,
        "go.mod": "module x.io/shop\n",
        "cash/cash.go": "package a\ntype Cash struct{}\nfunc (c Cash) Pay() {}\nfunc f() {\n_, x := g()\nx.Pay(1)\n}",
        "till/till.go": 'package a\nimport _ "x.io/shop/card"\nimport _ "x.io/shop/cash"\n',
        "app/app.go": 'package a\nimport "x.io/shop/till"\nfunc f() {\n_, x := till.G()\nx.Pay(1) // name\nx.Pay()\n}',
    },
    "rust": {
        "src/card.rs": RUST,
        "src/lib.rs": """use crate::card::Card;
            use std::path::PathBuf;
            struct Shop { card: Option<Box<Card>>, cards: Vec<Card>, path: PathBuf }
            impl Shop {
                fn card(&self) -> Result<&Card, Error> {}
                fn run(&self) {
                    self.card.as_ref().unwrap().pay(1); // resolved
                    self.card()?.pay(1); // resolved
                    if let Some(card) = &self.card {
                        card.pay(1); // resolved
                    }
                    for each in self.cards.iter() {
                        each.pay(1); // resolved
                    }
                    self.path.pay(1);
                    self.pay(1);
                    pay!(1);
                    assert!(pay!(1));
                    let text = String::new();
                    text.pay(1);
                    run(|self_| self_.pay(1)); // name
                }
            }""",
    },
    "rust macro and function": {
        "src/pay.rs": "pub fn pay(sum: u8) {}\n",
        "src/lib.rs": "use crate::pay::pay;\nfn run() {\npay!(1);\npay(1); // resolved\nx.pay(1);\n}",
    },
    "rust variable that is not yet there": {
        "src/pay.rs": "pub fn pay() -> u8 {}\n",
        "src/lib.rs": """use crate::pay::pay;
            fn run() {
                let (a, pay) = pay(); // name
            }
            fn walk() {
                let pay = wrap(
                    pay(), // resolved
                );
            }""",
    },
    "c# property with its type's name": {
        "Pay.cs": "class Pay {}",
        "App.cs": "class App {\n Pay Pay { get; set; }\n void Run() {\nPay = new Pay(); // resolved\n}}",
    },
    "rust private method": {
        "src/card.rs": RUST.replace("pub fn", "fn"),
        "src/card/inner.rs": "fn run() {\nany().pay(1); // name\n}",
        "src/lib.rs": "fn run() {\nany().pay(1);\n}",
    },
    "rust trait on foreign types": {
        "src/pay.rs": "pub trait Pay {\n  fn pay(&self) {}\n}\nimpl<T> Pay for T {}\n",
        "src/lib.rs": "use std::path::Path;\nfn run(path: &Path) {\npath.pay(); // name\n}",
    },
    "rust renamed": {
        "src/tax/inner.rs": "pub fn pay() {}\n",
        "src/tax/mod.rs": "pub use self::inner::pay as duty;\n",
        "src/lib.rs": "use crate::tax::duty;\nfn run() {\nduty(); // resolved\ncrate::tax::duty(); // resolved\n}",
    },
    "java": {
        "Card.java": "class Card extends Base {\n  void pay(int sum) {}\n  void pay() {}\n}\n",
        "Base.java": "class Base {\n  void pay(int sum, int tip) {}\n}\n",
        "App.java": """import java.util.*;
            class App<C extends Card> {
                Map<String, List<Card>> cards;
                void run(C card, Object any, String text, int pay) {
                    cards.get("a").get(0).pay(1); // resolved
                    card.pay(1); // resolved
                    card.pay();
                    card.pay(1, 2);
                    ((Card) any).pay(1); // resolved
                    text.pay(1);
                    System.out.pay(1);
                    each(x -> x.pay(1)); // name
                }
            }""",
    },
    "java cast to a base": {
        "Card.java": "class Card {\n  protected Card() {}\n  void pay() {}\n}\n",
        "Visa.java": "class Visa extends Card {\n  void run(Object any) {\n((Card) any).pay(); // resolved\n}}",
    },
    "java private": {
        "Card.java": "class Card {\n  private void pay() {}\n}\n",
        "App.java": "class App {\n  void run() {\n each(x -> x.pay());\n}}",
    },
    "c# extension": {
        "Billing.cs": "static class Billing {\n public static void Pay(this IServiceCollection s, int sum = 0) {}\n}",
        "App.cs": """class Mine : IServiceCollection {}
            class App {
                void Run(IServiceCollection services, WebApplicationBuilder builder, Mine mine) {
                    services.Pay(); // resolved
                    mine?.Pay(1); // resolved
                    Billing.Pay(services); // resolved
                    builder.Services.Pay(); // name
                    services.AddLogging().Pay(); // name
                }
            }""",
    },
    "c# result of a generic method": {
        "Card.cs": "class Card {\n public void Pay() {}\n}",
        "App.cs": "class App {\n Card Card { get; }\n void Run(IServices all) {\nall.Get<Card>().Pay(); // name\n"
        "Card.Pay(); // resolved\nall.Pay();\n}}",
    },
    "kotlin extension": {
        "Pay.kt": "fun String.pay() {}\n",
        "App.kt": "fun run(text: String) {\n  text.pay() // resolved\n}",
    },
    "swift extension": {
        "Pay.swift": "extension URL {\n  func pay() {}\n}\n",
        "App.swift": "func run(url: URL) {\n  url.pay() // resolved\n}",
    },
    "typescript types": {
        "card.ts": TS,
        "a.ts": """import {Card} from './card'
            class Cash { pay(sum: number) {} }
            interface Shop { cards: readonly Card[]; either: Cash | Card | null }
            interface Payer { pay(sum: number): void }
            async function run(shop: Shop, any: any, text: string, payer: Payer, load: () => Card) {
                for (const card of shop.cards) {
                    card.pay(1) // resolved
                }
                const either = shop.either
                either?.pay(1) // resolved
                any.pay(1) // name
                payer.pay(1) // name
                text.pay(1)
                console.pay(1)
            }""",
    },
    "python types": {
        "card.py": "class Card:\n    def pay(self, sum): pass\nclass Cash:\n    def pay(self): pass\n",
        "a.py": """from typing import Any
from card import Card
class Shop:
    spare = None
    def __init__(self, card: "Card | None", cards: list[Card]):
        self.card = card
        self.cards = cards
        self.spare = Card()
        self.log = []
    @property
    def best(self) -> Card: ...
    def run(self, any: Any):
        self.card.pay(1)  # resolved
        self.spare.pay(1)  # resolved
        self.best.pay(1)  # resolved
        for each in self.cards:
            each.pay(1)  # resolved
        self.log.pay(1)
        any.pay(sum=1)  # name
        any.pay()""",
    },
    "a call that awaits an update": {
        "card.py": "class Card:\n    def pay(self, sum): pass\n",
        "a.py": "def run(card):\n    card.pay()  # name",
    },
    "renamed exports": TAX
    | {
        "index.ts": "export { pay as duty } from './tax'\n",
        "all.ts": "export * from './index'\nexport { duty as toll } from './index'\n",
        "local.ts": "import { pay } from './tax'\nexport const fee = pay\nexport { pay as charge }\n",
        "old.js": "const { pay } = require('./tax')\nmodule.exports = { levy: pay }\n",
        "a.ts": """import { duty, toll as t } from './all'
            import * as all from './all'
            import { fee, charge } from './local'
            import { levy } from './old'
            async function total(other) {
                duty() // resolved
                t() // resolved
                all.toll() // resolved
                fee() // resolved
                charge() // resolved
                levy() // resolved
                other.duty()
                const { pay: lazy } = await import('./tax')
                lazy() // resolved
            }""",
    },
    "renamed default": {
        "tax/index.ts": "export default function pay() {}\n",
        "all.ts": "export { default as duty } from './tax'\n",
        "a.ts": "import { duty } from './all'\nduty() // resolved",
    },
    "renamed in python": {
        "shop/tax.py": "def pay(): pass\nfee = pay\n",
        "shop/__init__.py": "from .tax import pay as duty, fee\n",
        "a.py": "import shop\nfrom shop import duty\nduty()  # resolved\nshop.duty()  # resolved\n"
        "shop.fee()  # resolved",
    },
    "package.json": {
        "libs/cash/src/services/mail.ts": "export function pay() {}\n",
        "libs/cash/package.json": '{"name": "@shop/money", "exports": {"./post": {"import": '
        '"./dist/services/mail.js"}},'
        '"imports": {"#services/*": {"types": "./gone.d.ts", "default": "./src/services/*.js"}, "#x": 3}}',
        "package.json": '{"dependencies": {"stripe": "^1"}, "imports": []}',
        "libs/cash/a.ts": "import {pay} from '#services/mail'\npay() // resolved",
        "b.ts": "import {pay} from '@shop/money/post'\npay() // resolved",
        "c.ts": "import {pay} from 'bundler-alias/mail'\npay() // name",
        "d.ts": "import {pay} from 'stripe'\nimport fs from 'node:fs'\npay()\nfs.pay()",
    },
    "python path": {
        "tools/lib/tax.py": "def pay(): pass\n",
        "tools/lib/__init__.py": "",
        "a.py": "from tax import pay\npay()  # name",
        "b.py": "from stripe import pay\npay()",
    },
    "components": {
        "src/Price.vue": '<script lang="ts">\nexport function pay() {}\n</script>\n',
        "src/a.ts": "import {pay} from './Price.vue'\npay() // resolved",
        "src/B.svelte": "<script>\nimport {pay} from '@/Price.vue'\npay() // resolved\n</script>",
        "src/C.vue": "<script setup>\nimport {pay} from './Price'\npay() // resolved\n</script>",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_the_callers_are_the_marked_lines(repo, name):
    files = {path: f"{text}\n" for path, text in PROJECTS[name].items()}
    graph = CallGraph(repo(files, git=False).workspace.repos.all(), EVERYTHING)
    file = graph.files.file(graph.files.repos[0], next(iter(files)))
    subject = (file.named("pay") or file.named("Pay"))[0]

    lines = ((path, *each) for path, text in files.items() for each in enumerate(text.splitlines(), 1))
    marked = {(path, at, how) for path, at, line in lines if (how := line.rpartition(" ")[2]) in ("resolved", "name")}
    assert {(edge.file.path, edge.call.line, edge.how) for edge in graph.callers(subject)} == marked


def test_endless_chains_of_values_and_types_end_in_a_guess(repo):
    steps = "".join(f"    a{at + 1} = a{at}.next()\n" for at in range(600))
    python = f"class Card:\n    def next(self) -> 'Card': ...\n    def pay(self): ...\ndef run(a0: Card):\n{steps}"
    go = "package a\ntype A B\ntype B A\ntype L []L\nfunc run(a A, l L) {\n\ta.pay()\n\tl[0][0].pay()\n}\n"
    project = repo({"a.py": f"{python}    a600.pay()\n", "a.go": go}, git=False)
    graph = CallGraph(project.workspace.repos.all(), EVERYTHING)

    assert [edge.how for edge in graph.calls_named("pay") if edge.file.path == "a.py"] == ["name"]
    assert not any(edge.targets for edge in graph.calls_named("pay"))
