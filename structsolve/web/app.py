"""The page and its three requests. An upload lives in memory, and only until its answer is sent."""

from __future__ import annotations

import threading
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from structsolve.api.bridge_page import bridge_answer, parameters_answer, photo_answer
from structsolve.bridge.networks.trained import TrainedModel
from structsolve.inputs.bridge_file import MAX_MEGABYTES
from structsolve.model.errors import StructsolveError

PHOTO_MEGABYTES = 40
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_STATUSES = {2: 400, 3: 422}


def create_app(model: TrainedModel) -> FastAPI:
    """Return the application, which predicts with `model` beside the mechanics."""
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(openapi_url=None)
    # One picture is decoded at a time, so that a class uploading at once cannot exhaust the memory.
    decoding = threading.Lock()

    def read_photo(data: bytes) -> dict[str, Any]:
        with decoding:
            return photo_answer(data)

    @app.middleware("http")
    async def add_headers(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await respond(request)
        response.headers.update(_HEADERS)
        return response

    @app.post("/api/bridge")
    async def bridge(request: Request) -> Response:
        return await _answer(request, partial(bridge_answer, model=model), MAX_MEGABYTES)

    @app.post("/api/parameters")
    async def parameters(request: Request) -> Response:
        return await _answer(request, partial(parameters_answer, model=model), MAX_MEGABYTES)

    @app.post("/api/photo")
    async def photo(request: Request) -> Response:
        return await _answer(request, read_photo, PHOTO_MEGABYTES)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


async def _answer(request: Request, work: Callable[[bytes], dict[str, Any]], megabytes: int) -> Response:
    """Give the request's body to `work`. Reading stops as soon as the body passes its limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > megabytes * 1e6:
            return JSONResponse(
                {"error": f"The file is over the limit of {megabytes} MB. Use a smaller one."}, 413
            )
    try:
        return JSONResponse(await run_in_threadpool(work, bytes(body)))
    except StructsolveError as error:
        failure = {"error": str(error), "problem": error.problem, "item": error.item}
        return JSONResponse(failure, _STATUSES[error.status])
