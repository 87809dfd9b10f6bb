"""What a SQL file creates and calls, in each dialect's way of ending a statement."""

from textwrap import dedent

import pytest

from waypost.index.parsing import parse_text
from waypost.index.parsing.sql import MAX_CALLING_CHARACTERS

POSTGRES = """
    -- Orders.
    CREATE TABLE IF NOT EXISTS shop."orders" (
    id numeric(4) REFERENCES customers (id), note text DEFAULT 'a;\\'
    );
    /* CREATE TABLE gone (); */
    create or replace function total(a int) returns int as $body$
    begin
    create temp table scratch (a int);
    perform shop.levy(a); -- it's not(this)
    end;
    $body$ language plpgsql;
    CREATE TRIGGER audit AFTER INSERT ON orders EXECUTE FUNCTION log_it();
    CREATE INDEX ON orders (id);
    DROP FUNCTION old(int);
"""
MYSQL = """
    CREATE TABLE `orders` (note text DEFAULT 'it\\'s', KEY by_note (note));
    DELIMITER $$
    CREATE DEFINER=`root`@`%` PROCEDURE total()
    BEGIN
    IF 1 THEN CALL levy; END IF;
    END$$
    DELIMITER ;
    INSERT INTO orders (note) VALUES ('CREATE TABLE gone');
"""
SQL_SERVER = """
    CREATE PROC [dbo].[Order Total] AS
    SET NOCOUNT ON;
    EXEC @status = dbo.levy 1;
    GO
    CREATE VIEW recent AS SELECT 1
    GO
"""
ORACLE = """
    CREATE OR REPLACE PACKAGE BODY shop IS
      FUNCTION total(a NUMBER) RETURN NUMBER IS
        n NUMBER;
      BEGIN RETURN levy(a); END;
      PROCEDURE clear IS BEGIN NULL; END;
    END;
    /
"""
SQLITE = """
    CREATE TRIGGER audit AFTER INSERT ON orders BEGIN
    SELECT CASE WHEN 1 THEN levy(1) END;
    END;
    SELECT 1;
"""


@pytest.mark.parametrize(
    ("text", "outline", "calls"),
    [
        (POSTGRES, ["1-4 shop.orders", "5-11 total", "12-12 audit"], ["9 levy", "12 log_it"]),
        (MYSQL, ["1-1 orders", "3-6 total"], ["5 levy"]),
        (SQL_SERVER, ["1-4 dbo.Order-Total", "5-6 recent"], ["3 levy"]),
        (ORACLE, ["1-7 shop", "2-4 shop.total", "5-7 shop.clear"], ["4 levy"]),
        (SQLITE, ["1-3 audit"], ["2 levy"]),
    ],
    ids=["postgres", "mysql", "sql-server", "oracle", "sqlite"],
)
def test_a_symbol_is_a_whole_statement_and_only_routines_are_called(text, outline, calls):
    parse = parse_text("a.sql", dedent(text).lstrip("\n"))
    assert [f"{each.start}-{each.end} {each.name}" for each in parse.symbols] == outline
    assert [f"{each.line} {each.name}" for each in parse.calls] == calls


def test_a_dump_keeps_its_tables_and_says_that_its_calls_were_not_read():
    parse = parse_text(
        "a.sql", f"CREATE TABLE t (a text);\nINSERT INTO t VALUES (f('{'a' * MAX_CALLING_CHARACTERS}'));"
    )
    assert ([each.name for each in parse.symbols], parse.calls) == (["t"], ())
    assert "calls are not read" in parse.problem
