"""The `structsolve` program."""

import importlib
import pkgutil

from structsolve.cli import commands
from structsolve.cli.app import app

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    app(prog_name="structsolve")
