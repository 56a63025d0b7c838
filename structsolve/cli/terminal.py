"""What the terminal shows. Text is never read as markup, and is plain when piped."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from structsolve.model.report import Progress, TextTable

_LOG_EVERY = 15.0  # seconds between progress lines when stderr is not a terminal
_Draw = Callable[[str, int, int], None]


@dataclass
class _Work:
    draw: _Draw
    reported: bool = False


_open: list[_Work] = []  # from the outermost in


def _printable(text: str) -> str:
    return "".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in text)


def warn(message: str) -> None:
    print(_printable(message), file=sys.stderr, flush=True)


def show(parts: Sequence[str | TextTable]) -> None:
    """Print lines and tables on stdout."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    for part in parts:
        if isinstance(part, str):
            console.print(_printable(part), soft_wrap=True)
            continue
        if part.title:
            console.print(_printable(part.title), style="bold", soft_wrap=True)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for index, name in enumerate(part.header):
            numeric = all(str(row[index]).lstrip("-+−")[:1] in "0123456789" for row in part.rows)
            table.add_column(_printable(name), justify="right" if numeric else "left", overflow="fold")
        for row in part.rows:
            table.add_row(*(_printable(str(cell)) for cell in row))
        console.print(table)


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """Show a bar on a terminal, or a line now and then in a log.

    Nested work shares one bar, which follows the innermost that has reported.
    """
    display = _bar if sys.stderr.isatty() else _log
    with nullcontext(_open[0].draw) if _open else display(description) as draw:
        depth, work = len(_open), _Work(draw)

        def advance(done: int, total: int) -> None:
            work.reported = True
            if not any(inner.reported for inner in _open[depth + 1 :]):
                draw(description, done, total)

        _open.append(work)
        try:
            yield advance
        finally:
            _open.pop()


@contextmanager
def _log(_description: str) -> Iterator[_Draw]:
    last = time.monotonic()

    def draw(description: str, done: int, total: int) -> None:
        nonlocal last
        if done < total and time.monotonic() - last > _LOG_EVERY:
            last = time.monotonic()
            warn(f"{description}: {done} of {total}")

    yield draw


@contextmanager
def _bar(description: str) -> Iterator[_Draw]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda text, done, total: bar.update(task, description=text, completed=done, total=total)
