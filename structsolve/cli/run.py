"""The options that every command shares, and how a command's jobs are run, shown and turned into a status."""

import functools
import inspect
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from structsolve.batch.job import Job
from structsolve.batch.pool import Pool
from structsolve.batch.runner import Outcome, exit_status, run_jobs
from structsolve.cli import terminal
from structsolve.inputs.examples import examples
from structsolve.model.errors import StructsolveError
from structsolve.model.report import TextTable

_MOST_ROWS = 30
_ENDINGS = {0: "done", 1: "fault", 2: "bad input", 3: "no valid answer"}


@dataclass
class Run:
    """One call of a command."""

    out: Path
    plots: bool
    as_json: bool
    resume: bool
    pool: Pool
    statuses: list[int] = field(default_factory=list)

    progress = staticmethod(terminal.progress)

    def execute(self, jobs: Sequence[Job], *, show: bool = True) -> list[Outcome]:
        """Run jobs, write their folders and return their outcomes in order.

        Args:
            show: Print the results. Failures are always printed.
        """
        outcomes = []
        with (
            terminal.progress(jobs[0].command if jobs else "") as advance,
            closing(run_jobs(jobs, self.out, self.pool, resume=self.resume)) as running,
        ):
            if len(jobs) > 1:
                advance(0, len(jobs))
            for outcome in running:
                outcomes.append(outcome)
                advance(len(outcomes), len(jobs))
                for notice in outcome.notices:
                    terminal.warn(notice)
                if outcome.status:
                    terminal.warn(f"error: {outcome.message}")
        outcomes.sort(key=lambda outcome: outcome.index)
        self.statuses += [outcome.status for outcome in outcomes]
        if show and self.as_json:
            for outcome in outcomes:
                print(json.dumps(outcome.summary))
        elif show and outcomes:
            terminal.show(_one(outcomes[0]) if len(outcomes) == 1 else _many(outcomes))
        return outcomes


def _one(outcome: Outcome) -> list[str | TextTable]:
    if outcome.skipped:
        return [f"The results in {outcome.folder} are up to date."]
    if outcome.status:
        return list(outcome.display)
    return [*outcome.display, f"Results are in {outcome.folder}"]


def _many(outcomes: list[Outcome]) -> list[str | TextTable]:
    def ending(outcome: Outcome) -> str:
        return "up to date" if outcome.skipped else _ENDINGS[outcome.status]

    listed = outcomes if len(outcomes) <= _MOST_ROWS else [outcome for outcome in outcomes if outcome.status]
    rows = [(o.job.name, ending(o), "" if o.status else str(o.folder)) for o in listed]
    endings = [ending(outcome) for outcome in outcomes]
    totals = ", ".join(f"{endings.count(kind)} {kind}" for kind in dict.fromkeys(endings))
    tables = [TextTable("", ("input", "outcome", "results"), rows)] if rows else []
    return [*tables, f"{len(outcomes)} inputs: {totals}."]


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Turn a failure into a message and an exit status, with no traceback."""
    try:
        yield
    except StructsolveError as error:
        terminal.warn(f"error: {error}")
        raise typer.Exit(error.status) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        terminal.warn(f"error: {error}. Check the path, its permissions and the free space.")
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        terminal.warn("Stopped. Finished results are kept, and --resume goes on from them.")
        raise typer.Exit(130) from None


def _common(help_text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help_text, rich_help_panel="Output and batches", **settings)


def _shared_options(
    out: Annotated[Path, _common("The folder for results.", "--out", metavar="DIR")] = Path("results"),
    no_plots: Annotated[bool, _common("Skip the pictures.", "--no-plots")] = False,
    as_json: Annotated[bool, _common("Print one summary line an input, and nothing else.", "--json")] = False,
    jobs: Annotated[
        int | None, _common("Worker processes; all cores by default.", "--jobs", min=1, max=1024)
    ] = None,
    resume: Annotated[bool, _common("Skip inputs that finished with the same options.", "--resume")] = False,
    cluster: Annotated[
        str | None, _common("Run on a Dask cluster.", "--cluster", metavar="tcp://HOST:PORT")
    ] = None,
) -> Run:
    return Run(out, not no_plots, as_json, resume, Pool(jobs, cluster, terminal.warn))


def _or_example(value: Any) -> Any:
    """Let a bundled example's bare name stand for it. A name with a suffix may be a missing file."""
    if isinstance(value, list):
        return [_or_example(entry) for entry in value]
    if isinstance(value, Path) and not value.suffix and not os.path.lexists(value):
        return next((path for path in examples() if path.stem == str(value).casefold()), value)
    return value


def with_run(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, which it receives as its first parameter, `run: Run`."""
    shared = inspect.signature(_shared_options).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    arguments = [
        parameter.name
        for parameter in own
        if any(isinstance(note, typer.models.ArgumentInfo) for note in get_args(parameter.annotation))
    ]

    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        run = _shared_options(**{name: options.pop(name) for name in shared})
        with exit_on_error():
            command(run, **(options | {name: _or_example(options[name]) for name in arguments}))
        raise typer.Exit(exit_status(run.statuses))

    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in (*own, *shared.values())]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
