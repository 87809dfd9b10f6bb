"""Code inside components and pages is parsed at its true lines."""

from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.quick import examples
from waypost.index.parsing import parse_text
from waypost.index.parsing.components import MAX_CODE_CHARACTERS
from waypost.model.symbols import Parse


def parsed(path, text):
    return parse_text(path, dedent(text).lstrip("\n"))


def outline(parse):
    return [f"{each.start}-{each.end} {each.name}" for each in parse.symbols]


def calls(parse):
    return [f"{each.line} {each.receiver}.{each.name}".replace(" .", " ") for each in parse.calls]


def test_vue_scripts_and_directives_keep_their_lines():
    parse = parsed(
        "Cart.vue",
        """
        <template>
          <!-- <Old @click="gone()" /> -->
          <price-tag v-for="row in sorted(rows)" :key="row.n > 1 &amp;&amp; keyOf(row)" title="plain(text)"
            @click.stop="save" v-on:keyup="cart.clear" v-focus @blur="touch(); log($event as Event)" />
          <Ui.Button #item="{ row }">é {{
            showTotal(1) }} not(code)</Ui.Button>
        </template>
        <script lang="ts">export const NAME = 'cart' // its name</script><script setup generic="T extends A<B>">
        import { formatPrice } from './money'
        function showTotal(n: number): string {
          return formatPrice(n)
        }
        </script>
        <style>a { color: rgb(0 0 0) }</style>
        """,
    )
    assert (parse.language, parse.problem) == ("typescript", "")
    assert outline(parse) == ["8-8 NAME", "10-12 showTotal"]
    assert calls(parse) == [
        *("3 PriceTag", "3 sorted", "3 keyOf", "4 save", "4 cart.clear", "4 vFocus", "4 touch", "4 log"),
        *("5 Ui.Button", "6 showTotal", "11 formatPrice"),
    ]
    assert [(each.module, each.name, each.line) for each in parse.imports] == [("./money", "formatPrice", 9)]


def test_svelte_blocks_handlers_and_actions_are_calls():
    parse = parsed(
        "Cart.svelte",
        """
        <script>
          function save() {}
        </script>
        {#each sorted(rows) as { id }, at (keyOf(id))}
          <Row on:click|once={save} onkeyup={() => log('}')} class="a {tone(id)}" use:tooltip {...rest()} />
        {:else}it's empty{/each}
        {#if ready()}{@html render(1)}{:else if late()}{@const n = count()}{/if}
        {#await load() then value}{value}{:catch error}{/await}
        {#snippet cell(row)}{@render inner(row)}{/snippet}
        <style>a { color: rgb(0 0 0) }</style>
        """,
    )
    assert (outline(parse), parse.problem) == (["2-2 save"], "")
    assert calls(parse) == [
        *("4 sorted", "4 keyOf", "5 Row", "5 save", "5 log", "5 tone", "5 tooltip", "5 rest"),
        *("7 ready", "7 render", "7 late", "7 count", "8 load", "9 inner"),
    ]


def test_astro_has_front_matter_markup_in_expressions_and_scripts():
    parse = parsed(
        "index.astro",
        """
        ---
        const rows: Row[] = await load()
        ---
        <Layout title={titleOf(rows)}>
          {rows.map((row) => <li>Don't miss {price(row)}, it's <Badge /></li>)}
          {/* gone() */}
        </Layout>
        <script>
          function start() { track() }
        </script>
        """,
    )
    assert (outline(parse), parse.problem) == (["2-2 rows", "9-9 start"], "")
    assert calls(parse) == ["2 load", "4 Layout", "4 titleOf", "5 rows.map", "5 price", "5 Badge", "9 track"]


def test_a_page_has_its_scripts_and_handlers_but_not_its_data_or_server_tags():
    parse = parsed(
        "page.html",
        """
        <script src="a.js"></script><script type="application/json">{"a": "data()"}</script>
        <!-- <script>gone()</script> -->
        <button onclick="return save(&quot;a&quot;)">not(code)</button>
        <SCRIPT type="module">
        {% if user %}
        function save() { post({{ user.id }}) }
        {% endif %}
        </SCRIPT>
        """,
    )
    assert (outline(parse), calls(parse), parse.problem) == (["6-6 save"], ["3 save", "6 post"], "")
    assert parse_text("page.html", "<p>only(text)</p>") == Parse()


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.vue", '<template lang="pug">\np {{ a }}\n</template>\n<script>kept()</script>', "pug template"),
        ("a.vue", '<script>kept()</script>\n<script lang="coffee">a 1</script>', "from line 2"),
        ("a.html", f"\n<script>{'a();' * 1000}</script><script>kept()</script>", "from line 2"),
        ("a.html", "<script>kept()</script>\n<script>" + "a()\n" * MAX_CODE_CHARACTERS + "</script>", "from line 2"),
    ],
    ids=["pug", "coffee", "minified", "long"],
)
def test_code_that_is_left_out_is_named_and_the_rest_is_parsed(path, text, reason):
    parse = parse_text(path, text)
    assert reason in parse.problem
    assert [call.name for call in parse.calls] == ["kept"]


FILLER = st.lists(st.sampled_from(["\n", "é", "<p>\n</p>", "<!-- {\n -->", "<br\n/>", "it's", "<style>\n</style>"]))
USES = {
    "a.vue": ["{{ other(\n) }}", '<a v-for="(a,\nb) in c" />', '<a\n@click="\nplanted()" />', "{{\nplanted() }}"],
    "a.svelte": ["{#each a as\nb}", "{:else\nif planted()}", "<a b={\nplanted()} />"],
    "a.astro": ["{a.map(() =>\n<b>{planted()}</b>)}"],
    "a.html": ['<a\nonclick="\nplanted()">', "<script>{% a\n%}planted()</script>"],
}


@pytest.mark.parametrize("path", USES)
@settings(max_examples=examples(25))
@given(st.data())
def test_every_planted_call_is_found_at_its_line(path, data):
    uses = data.draw(st.lists(st.sampled_from([*USES[path], "<script>\nplanted() // a</script>"]), max_size=5))
    text = "".join("".join(data.draw(FILLER)) + use for use in uses)
    lines = [at for at, line in enumerate(text.split("\n"), 1) for _ in range(line.count("planted"))]
    assert [call.line for call in parse_text(path, text).calls if call.name == "planted"] == lines
