"""A call's arguments are held against a function's parameters."""

import inspect
import random

import pytest

from waypost.index.parsing.formats import parse_text
from waypost.model.symbols import accepts

# Each file defines `pay`. A line that calls it ends in whether the call fits: `yes`, `no` or `maybe`.
FILES = {
    "function.py": """def pay(card, sum: int, /, tip=0, *, note: str, when: int = 1): pass
        pay(1, 2, note="")  # yes
        pay(1, 2)  # no
        pay(1, sum=2, note="")  # no
        pay(1, 2, 3, 4, note="")  # no
        pay(*all, note="")  # maybe
        pay(1, 2, **all)  # maybe""".replace("        ", ""),
    "method.py": """class Card:
        def pay(self, sum, *rest: int, **more): pass
        def go(self):
            self.pay(1, 2, tip=3)  # yes
            self.pay(x for x in y)  # yes
            self.pay()  # no
            Card.pay(self)  # no
            Card.pay(self, 1)  # yes
            Visa.pay(self)  # maybe""",
    "static.py": """class Card:
        @staticmethod
        def pay(sum): pass
        def go(self):
            Card.pay(1)  # yes
            self.pay()  # no""",
    "class.py": """class Card:
        @classmethod
        def pay(cls, sum): pass
        def go(self):
            Card.pay(1)  # yes
            Card.pay()  # no""",
    "a.ts": """function pay(this: Card, {id}: Order, sum: Map<A, B>, tip?: number, note = '') {}
        pay(order, /* a, b */ sum) // yes
        pay<A>(order) // no
        pay(1, 2, 3, 4, 5) // no
        pay(...all) // maybe
        pay.call(card, 1, 2) // maybe""",
    "arrow.ts": """export const pay = async (sum: number, ...rest: string[]) => {}
        pay(1, 2, 3) // yes
        pay() // no""",
    "a.js": """const pay = sum => 1
        pay(1, 2) // yes
        pay() // no""",
    "a.go": """func (c *Card) pay(sum, tip int, notes ...string) {}
        func run() {
        c.pay(1, 2) // yes
        c.pay(1, 2, notes...) // yes
        c.pay(1) // no
        c.pay(both()) // maybe
        }""",
    "A.java": """class A { void pay(final Map<A, B> sums, String... notes) {}
        void go() {
        pay(sums) ; // yes
        this.pay(sums, "a", "b"); // yes
        pay(); // no
        run(this::pay); // maybe
        }}""",
    "a.rs": """impl Card { fn pay(&mut self, (a, b): (u8, u8), #[cfg(x)] mut tip: u8) {} }
        fn go() {
        card.pay((1, 2), 3); // yes
        card.pay::<u8>((1, 2)); // no
        Card::pay(card, (1, 2), 3); // yes
        Self::pay(card, (1, 2)); // no
        assert!(card.pay((1, 2), 3,)); // yes
        assert!(card.pay((1, 2))); // no
        assert!(card.pay(|a, b| a)); // maybe
        }""",
    "A.cs": """static class A { static void pay(this Card card, int sum, int tip = 0, params string[] notes) {}
        void Go() {
        card.pay(1); // yes
        card?.pay(tip: 1); // no
        card.pay(sum: 1); // yes
        card.pay(1, 2, "a", "b"); // yes
        A.pay(card); // no
        }}""",
    "a.c": """static char *pay(struct card *card, const char *format, ...) {}
        void go(void) {
        pay(card, "%d", 1); // yes
        pay(card); // no
        }""",
    "void.c": """int pay(void);
        void go(void) {
        pay(); // yes
        pay(1); // no
        }""",
    "a.php": """<?php function pay(int $sum, $tip = 0) {}
        pay(1); // yes
        pay(tip: 1); // no
        pay(sum: 1); // yes
        pay(...$all); // maybe""",
    "a.rb": """def pay(sum) end
        pay(1, 2) # maybe""",
}


@pytest.mark.parametrize("path", FILES)
def test_a_call_fits_or_does_not_or_cannot_be_told(path):
    parse = parse_text(path, FILES[path] + "\n")
    (symbol,) = (each for each in parse.symbols if each.leaf == "pay")
    verdicts = {"yes": True, "no": False, "maybe": None}
    words = (line.split()[-1] for line in FILES[path].splitlines())
    expected = {number: verdicts[word] for number, word in enumerate(words, 1) if word in verdicts}
    assert {call.line: accepts(symbol, call) for call in parse.calls if call.name == "pay"} == expected


def test_a_parameter_list_longer_than_a_signature_is_whole():
    names = tuple(f"parameter_{number}" for number in range(40))
    assert parse_text("a.py", f"def pay({', '.join(names)}): pass\n").symbols[0].parameters == names


def test_python_agrees_on_which_calls_fit():
    chance = random.Random(0)
    lists = ["", "a", "a, b=0", "a, /, b", "a, *, b", "*r, a, b=0", "a=0, *r", "a, /, **k", "*, a=0, b"]
    for _ in range(300):
        listed, count, names = chance.choice(lists), chance.randrange(4), chance.sample("abc", chance.randrange(3))
        passed = ", ".join(["0" for _ in range(count)] + [f"{name}=0" for name in names])
        parse = parse_text("a.py", f"def pay({listed}): pass\npay({passed})\n")
        try:
            fits = bool(inspect.signature(eval(f"lambda {listed}: 0")).bind(*range(count), **dict.fromkeys(names)))
        except TypeError:
            fits = False
        assert accepts(parse.symbols[0], parse.calls[0]) is fits, (listed, passed)


def test_a_rust_macro_is_marked():
    parse = parse_text("a.rs", 'fn go() { format!("{}", format(vec![1], log::info!("a"))); }\n')
    assert [(call.name, call.macro) for call in parse.calls] == [
        ("format", True),
        ("format", False),
        ("vec", True),
        ("info", True),
    ]
