"""One module per language, each with a `LANGUAGE`. `syntax.grammars` maps file endings to them."""
