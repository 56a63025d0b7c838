"""The example files and trained models that ship with the package."""

from pathlib import Path

from structsolve.model.errors import InputError, quoted, suggestion

_PACKAGE = Path(__file__).resolve().parent.parent

DATA = _PACKAGE / "data"
# A wheel carries the examples inside the package; a checkout keeps them beside it.
EXAMPLES = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def examples() -> list[Path]:
    """Return every bundled example file."""
    return sorted(path for path in EXAMPLES.iterdir() if path.is_file())


def example(name: str) -> Path:
    """Return the bundled example with this name, given with or without its suffix."""
    for path in examples():
        if name.casefold() in (path.name.casefold(), path.stem.casefold()):
            return path
    advice = suggestion(name, (path.stem for path in examples()))
    raise InputError(f"There is no example {quoted(name)}. {advice}")
