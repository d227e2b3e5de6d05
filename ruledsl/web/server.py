"""Runs the sandbox on the loopback address."""

from __future__ import annotations

import errno
import secrets
import socket
from collections.abc import Callable

import uvicorn

from ruledsl.diagnostics import RuledslError
from ruledsl.play.files import reason
from ruledsl.web.actions import Actions
from ruledsl.web.app import application
from ruledsl.web.desk import Desk

HOST = "127.0.0.1"
USUAL_PORT = 8765


def serve(desk: Desk, port: int | None, ready: Callable[[str], None]) -> None:
    """Until it is interrupted. `ready` gets the page's link once connections are accepted."""
    actions, token = Actions(desk), secrets.token_urlsafe(24)
    try:
        with _listen(port) as listener:
            port = listener.getsockname()[1]
            config = uvicorn.Config(
                application(actions, port, token),
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=2,
            )
            # After the #, so that the token is in no request line and no log.
            ready(f"http://{HOST}:{port}/#token={token}")
            uvicorn.Server(config).run([listener])
    finally:
        actions.close()


def _listen(port: int | None) -> socket.socket:
    """Without a port, the usual one, so that a page left open finds the next server; failing that, any."""
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        why = "it is in use" if error.errno == errno.EADDRINUSE else reason(error).partition(" (while")[0]
        raise RuledslError(f"cannot listen on port {port}: {why}. Choose another with --port.") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
