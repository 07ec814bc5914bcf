"""The script of a component is parsed, and the rest is compared by lines."""

import pytest

from tests.ledger.changes import ledger
from tieout.prove.controls import failing_on_load

VUE = """<template>
  <!-- <script>not(code</script> -->
  <button v-if="isAdmin" @click="payInvoice">Café payInvoice</button>
</template>
<script setup lang="ts" generic="T extends Box<A>">
function payInvoice(n: number) {
  if (n <= 0) throw new Error("bad")
  send(n)
}
</script>
<style>
a { color: red }
</style>
"""


def compared(after, path="Pay.vue", before=VUE):
    found = ledger({path: before.encode()}, {path: after.encode()})
    return found, [(each.kind, each.before.line) for each in found.entries if each.open]


def test_a_loss_in_the_script_has_its_line_in_the_file():
    found, opened = compared(VUE.replace('  if (n <= 0) throw new Error("bad")\n', ""))
    assert (found.by_lines, opened[0]) == ({}, ("guard", 7))


def test_a_loss_in_the_markup_is_an_open_line():
    found, opened = compared(VUE.replace(' v-if="isAdmin"', ""))
    assert (found.by_lines, opened) == ({"Pay.vue": "only its script is parsed"}, [("line", 3)])


def test_the_markup_is_compared_once_when_the_script_is_broken_too():
    _, opened = compared(VUE.replace(' v-if="isAdmin"', "").replace("send(n)", "send(n"))
    assert sorted(opened) == [("line", 3), ("line", 8)]


def test_the_markup_can_use_a_deleted_function():
    found, _ = compared(VUE.replace("function payInvoice", "function settle"))
    stale = [each for each in found.findings if each.rule == "leftover-reference"]
    assert [(each.after.line, "also used" in each.why) for each in stale] == [(3, False)]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.astro", '---\nconst a = 1\n---\n<script type="application/ld+json">\n{"a": 30}\n</script>\n'),
        ("a.svelte", "{#if n > 30}\n  <p>many</p>\n{/if}\n"),
    ],
)
def test_what_is_no_script_is_compared_by_lines(path, source):
    _, opened = compared(source.replace("30", "31"), path, source)
    assert {kind for kind, _ in opened} == {"line"}


def test_a_failure_on_loading_goes_inside_the_script():
    assert b'canary");\n</script>' in failing_on_load("Pay.vue", VUE.encode())
