"""A study as Markdown."""

from tieout.reports.markup import code
from tieout.reports.terminal import Paint
from tieout.reports.trial.tables import Table, accounting, headline, tables
from tieout.trials.summary import Summary


def render(summary: Summary, paint: Paint) -> str:
    title = f"## {code(summary.study)}: {headline(summary)}"
    return "\n\n".join([title, accounting(summary), *map(_table, tables(summary))]) + "\n"


def _table(table: Table) -> str:
    rows = [
        [code(cell, in_table=True) if column in table.foreign else cell for column, cell in enumerate(row)]
        for row in table.rows
    ]
    lines = [f"| {' | '.join(row)} |" for row in (table.header, ["---"] * len(table.header), *rows)]
    return "\n\n".join(filter(None, [f"### {table.title}", "\n".join(lines), table.note]))
