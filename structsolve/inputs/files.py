"""Finding input files and reading their bytes within a size limit."""

from collections.abc import Collection, Iterable
from pathlib import Path

from structsolve.model.errors import InputError

YAML_SUFFIXES = (".yaml", ".yml")


def read_bytes(path: Path, limit_mb: float) -> bytes:
    """Return a file's content, refusing one that is missing, unreadable or larger than the limit."""
    limit = int(limit_mb * 1e6)
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None
    if len(data) > limit:
        raise InputError(f"is larger than the limit of {limit_mb:g} MB for this kind of file.", file=path)
    return data


def expand_folders(paths: Iterable[Path], suffixes: Collection[str]) -> list[Path]:
    """Return the paths with each folder replaced by its files that have one of the lower-case suffixes."""
    files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = sorted(
            file
            for file in path.iterdir()
            if file.suffix.lower() in suffixes and not file.name.startswith(".") and file.is_file()
        )
        if not inside:
            raise InputError(f"holds no file that ends in {', '.join(suffixes)}.", file=path)
        files += inside
    return list(dict.fromkeys(files))
