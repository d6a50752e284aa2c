"""Serving the app on this computer alone."""

import socket
import webbrowser
from collections.abc import Callable
from threading import Thread

import uvicorn

from lithoml.errors import InputError
from lithoml.web.server import create_app

USUAL_PORT = 8714


def serve(
    port: int | None = None, browser: bool = True, announce: Callable[[str], object] = str
) -> None:
    """Run the app until interrupted. With no `port`, take the usual one or else any free one."""
    with _listen(port) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server = uvicorn.Server(uvicorn.Config(create_app(), log_level="warning"))
        announce(address)
        if browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(
            f"Port {port} is in use, or not allowed. Give another with --port."
        ) from error
