"""What implements or overrides a type or a method."""

import pytest

from waypost.model.scope import EVERYTHING
from waypost.search.graph import CallGraph

# In each project `Card` and `Visa` implement `Payer`, and `Cash` only has a method of the same name.
PROJECTS = {
    "python": {
        "base.py": "class Payer:\n    def pay(self): pass\n",
        "card.py": "from base import Payer as P\nclass Card(P):\n    def pay(self): pass\n",
        "visa.py": "import card\nclass Visa(card.Card): pass\nclass Cash:\n    def pay(self): pass\n",
    },
    "typescript": {
        "base.ts": "export interface Payer {\n  pay(): void\n}\n",
        "card.ts": "import type {Payer} from './base'\nexport default class Card implements Payer {\n  pay() {}\n}\n",
        "visa.ts": "import C from './card'\nclass Visa extends C {}\nclass Cash {\n  pay() {}\n}\n",
    },
    "java": {
        "Payer.java": "interface Payer {\n  void pay();\n}\n",
        "Card.java": "class Card implements Payer {\n  public void pay() {}\n}\n",
        "Visa.java": "class Visa extends Card {\n  void pay(int tip) {}\n}\nclass Cash {\n  void pay() {}\n}\n",
    },
    "c#": {
        "Payer.cs": "interface Payer<T> {\n  void pay();\n}\n",
        "Card.cs": "class Card : Payer<int> {\n  public void pay() {}\n}\n",
        "Visa.cs": "class Visa : Card {}\nclass Cash {\n  void pay() {}\n}\n",
    },
    "rust": {
        "src/base.rs": "pub trait Payer {\n  fn pay(&self) {}\n}\n",
        "src/card.rs": "use crate::base::Payer;\nstruct Card;\nimpl Payer for Card {\n  fn pay(&self) {}\n}\n",
        "src/visa.rs": "struct Visa;\nimpl crate::base::Payer for Visa {}\nimpl Visa {\n  fn pay(&self) {}\n}\n"
        "struct Cash;\nimpl Cash {\n  fn pay(&self) {}\n}\n",
    },
    "go": {
        "base.go": "package a\ntype closer interface {\n\tClose() error\n}\n"
        "type Payer interface {\n\tcloser\n\tpay(int, int) (any, error)\n}\n",
        "card.go": "package a\ntype Card struct{}\nfunc (c *Card) Close() (err error) {}\n"
        "func (c Card) pay(sum, tip int) (interface{}, error) {}\ntype Visa struct {\n\t*Card\n}\n",
        "cash.go": "package a\ntype Cash struct{}\nfunc (c Cash) pay(sum, tip int) (any, error) {}\n"
        "type Coin struct{}\nfunc (c Coin) Close() error {}\nfunc (c Coin) pay(sum, tip string) (any, error) {}\n",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_subtypes_and_overrides_are_found_and_namesakes_are_not(repo, name):
    graph = CallGraph(repo(PROJECTS[name], git=False).workspace.repos.all(), EVERYTHING)
    (payer,) = graph.files.definitions("Payer")
    (pay,) = graph.member(payer, "pay")

    assert [node.symbol.name for node in graph.implementations(payer)] == ["Card", "Visa"]
    (override,) = graph.implementations(pay)
    assert override.symbol.name == "Card.pay"
    assert graph.overridden(override) == [pay]
