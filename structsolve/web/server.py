"""Run the bridge page's server."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from threadpoolctl import threadpool_limits

from structsolve.api.bridge import Settings
from structsolve.model.errors import InputError
from structsolve.web.app import create_app


def serve_page(host: str, port: int, model: Path | None, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the page's address once it can be opened."""
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise InputError(
            f"Cannot serve at {host}:{port} ({error.strerror}). Try another --port or --host."
        ) from None
    # asyncio does this only for sockets of its own. Without it every answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, suppress(KeyboardInterrupt):
        trained = Settings().model(model)
        announce(f"http://{host}:{listener.getsockname()[1]}/")
        # A bridge's matrices are so small that threads only wait for one another.
        with threadpool_limits(1, "blas"):
            uvicorn.Server(uvicorn.Config(create_app(trained), log_level="warning")).run([listener])
