"""Changing any one token of meaning opens something."""

import re

import pytest

from tests.ledger.changes import open_items
from tests.ledger.samples import SAMPLES

TOKEN = re.compile(r'"[^"\n]*"|\w+|[<>=!]==?|&&|\|\||[-+]=|[<>+*?]|(?<!\w)!')
SWAPS = {
    **{"==": "!=", "===": "!==", "!=": "==", "!==": "===", ">": ">=", ">=": ">", "<": "<=", "-=": "+="},
    **{"&&": "||", "||": "&&", "and": "or", "or": "and", "not": "", "!": "", "+": "-", "*": "+", "await": ""},
    **{"true": "false", "True": "False", "continue": "break", "defer": "", "?": ""},
}
# A function's own name, a type and a package are not behaviour. Neither is a keyword alone.
NAME = re.compile(r"(?<=\.)[a-zA-Z_]\w*|\b(cart|user|store|item|fee|receipt|MAX_ITEMS)\b")


def mutations(source):
    body = re.search(r"[cC]heckout\(.*\n", source).end()
    for token in TOKEN.finditer(source, body):
        text, named = token[0], NAME.match(source, token.start())
        if text in SWAPS:
            new = SWAPS[text]
        elif text.isdigit() or text[0] == '"':
            new = text[:-1] + "7" + text[-1]
        elif named and named.end() == token.end():
            new = text + "x"
        else:
            continue
        yield f"{text} at {token.start()}", source[: token.start()] + new + source[token.end() :]


@pytest.mark.parametrize("path", ["shop.py", "shop.ts", "shop.go", "shop.rs", "Shop.java"])
def test_no_token_can_change_unseen(path):
    source, changed = SAMPLES[path], dict(mutations(SAMPLES[path]))
    assert len(changed) > 30
    assert [name for name, after in changed.items() if not open_items({path: source}, {path: after})] == []
