"""Elixir, Lua, Haskell, Zig, Objective-C, HCL and PowerShell yield their definitions, calls and imports."""

from textwrap import dedent

import pytest

from waypost.index.parsing import parse_text


def read(path, text):
    """Returns the outline, the calls and the imports."""
    parse = parse_text(path, dedent(text).lstrip("\n"))
    assert not parse.problem
    return (
        [f"{each.start}-{each.end} {each.name}" for each in parse.symbols],
        [f"{each.receiver}>{each.name}".lstrip(">") for each in parse.calls],
        [(each.module, each.name, each.alias) for each in parse.imports],
    )


def test_elixir_specs_and_fields_are_no_calls_but_pipes_and_captures_are():
    text = """
        defmodule Shop.Cart do
          alias Shop.{Tax, Item}
          alias Shop.Repo, as: Store
          import Shop.Money
          @limit 3
          @type t :: map
          @doc "Adds."
          @spec add(t, (a -> b)) :: t
          def add(cart, item) when is_map(cart) do
            cart.items |> Enum.map(&price/1) |> Tax.levy |> round
          end
          defp price(item), do: item.cost
          defmacro a <~> b, do: a
        end
    """
    assert read("cart.ex", text) == (
        [
            "1-14 Shop.Cart",
            "5-5 Shop.Cart.limit",
            "6-6 Shop.Cart.t",
            "7-11 Shop.Cart.add",
            "12-12 Shop.Cart.price",
            "13-13 Shop.Cart.<~>",
        ],
        ["is_map", "Enum>map", "price", "Tax>levy", "round"],
        [("Shop", "Tax", ""), ("Shop", "Item", ""), ("Shop.Repo", "", "Store"), ("Shop.Money", "*", "")],
    )


def test_an_elixir_module_that_only_has_a_type_keeps_its_name():
    assert read("a.ex", "defmodule Item do\n  @type t :: map\nend\n")[0] == ["1-3 Item", "2-2 Item.t"]


def test_lua_functions_are_found_however_they_are_bound():
    text = """
        local tax = require("shop.tax")
        local M = { clear = function() end }
        -- Adds.
        function M:add(item)
          return self:total() + tax.levy(item), pcall(check, item)
        end
        M.total = function() end
        local function check() end
    """
    assert read("cart.lua", text) == (
        ["2-2 M", "2-2 M.clear", "3-6 M.add", "7-7 M.total", "8-8 check"],
        ["require", "self>total", "tax>levy", "pcall", "check"],
        [("shop.tax", "", "tax")],
    )


def test_a_haskell_function_is_its_signature_and_all_its_equations():
    text = """
        import qualified Data.Map as M
        import Shop.Tax (levy)
        data Cart = Empty | Full { items :: [Int] }
        -- | Sums.
        total :: Cart -> Int
        total Empty = 0
        total cart = levy . sum $ M.elems rest
          where rest = items cart
        instance Show Cart where
          show = render
        a <+> b = a `plus` b
    """
    outline, calls, imports = read("Cart.hs", text)
    assert outline == [
        "3-3 Cart",
        "3-3 Cart.Empty",
        "3-3 Cart.Full",
        "3-3 Cart.items",
        "4-8 total",
        "9-10 Cart",
        "10-10 Cart.show",
        "11-11 <+>",
    ]
    assert [each for each in calls if each != "rest"] == ["levy", "sum", "M>elems", "items", "render", "plus"]
    assert imports == [("Data.Map", "", "M"), ("Shop.Tax", "levy", "")]
    assert parse_text("a.hs", "f :: Int\nf = 1\n").symbols[0].signature == "f :: Int"


def test_zig_types_hold_their_functions_even_inside_a_function():
    text = """
        const tax = @import("tax.zig");
        /// A cart.
        pub const Cart = struct {
            pub fn total(self: *Cart) u8 {
                const sum = tax.levy(1);
                if (!ready() or !self.full()) try self.clear();
                return sum;
            }
        };
        fn List(comptime T: type) type {
            return struct { const empty: T = 0; };
        }
        test "adds up" {}
    """
    outline, calls, imports = read("cart.zig", text)
    assert outline == ["2-9 Cart", "4-8 Cart.total", "10-12 List", "11-11 List.empty", "13-13 adds-up"]
    assert calls == ["tax>levy", "ready", "self>full", "self>clear"]
    assert imports == [("tax.zig", "", "tax")]


def test_objective_c_methods_go_by_the_first_word_of_their_selector():
    text = """
        #import "Tax.h"
        typedef NS_ENUM(NSInteger, Kind) {
          KindSmall,
        };
        @interface Cart : NSObject
        @property (copy) NSString *name API_AVAILABLE(ios(10));
        - (void)add:(Item *)item count:(int)count;
        @end
        @implementation Cart (Tax)
        - (void)add:(Item *)item count:(int)count {
          [self put:levy(item) at:count];
        }
        @end
    """
    assert read("Cart.m", text) == (
        ["2-4 Kind", "5-8 Cart", "6-6 Cart.name", "7-7 Cart.add", "9-13 Cart", "10-12 Cart.add"],
        ["self>put", "levy"],
        [("Tax.h", "", "")],
    )


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a.h", "@interface Cart : NSObject\n@end\n", "objc"),
        ("a.h", "namespace shop {\n}\n", "cpp"),
        ("a.h", "/**\n@class Cart\n*/\nint total();\n", "c"),
        ("a.m", "function y = total(x)\n  y = x;\nend\n", "guessed"),
    ],
)
def test_objective_c_takes_only_the_files_that_look_like_it(path, text, language):
    assert parse_text(path, text).language == language


def test_hcl_blocks_are_named_by_their_labels():
    text = """
        # Logs.
        resource "aws_s3_bucket" "logs" {
          bucket = lower(var.name)
          dynamic "rule" {}
        }
        variable "name" {}
        locals {
          tags = { team = "a" }
        }
        module "vpc" {
          source = "./vpc"
        }
    """
    assert read("main.tf", text) == (
        ["1-5 aws_s3_bucket.logs", "6-6 variable.name", "7-9 locals", "8-8 locals.tags", "10-12 module.vpc"],
        ["lower"],
        [("./vpc", "", "")],
    )


def test_powershell_commands_and_methods_are_calls():
    text = """
        Import-Module Tax
        $script:Limit = 3
        <# Sums. #>
        function global:Get-Total {
            param($Cart)
            $Cart.Items() | Measure-Price -Sum
        }
        class Cart {
            [void] Add($item) { [Tax]::Levy($item) }
        }
    """
    assert read("cart.ps1", text) == (
        ["2-2 Limit", "3-7 Get-Total", "8-10 Cart", "9-9 Cart.Add"],
        ["Import-Module", "Cart>Items", "Measure-Price", "Tax>Levy"],
        [("Tax", "", "")],
    )
