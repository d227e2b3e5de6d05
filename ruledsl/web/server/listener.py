"""Runs the sandbox on the loopback address."""

from __future__ import annotations

import secrets
import socket

import uvicorn

from ruledsl.web.editor import parcels
from ruledsl.web.listening import listen
from ruledsl.web.server.actions import Actions
from ruledsl.web.server.app import application
from ruledsl.web.server.workspace import Workspace

HOST = "127.0.0.1"
USUAL_PORT = 8765


class Server:
    """It listens from the moment that it is made, and answers once it is run."""

    def __init__(self, workspace: Workspace, port: int | None) -> None:
        self._actions, token = Actions(workspace), secrets.token_urlsafe(24)
        self._listener = _listen(port)
        port = self._listener.getsockname()[1]
        # After the #, so that the token is in no request line and no log.
        self.link = f"http://{HOST}:{port}/#token={token}"
        config = uvicorn.Config(
            application(self._actions, port, token),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            h11_max_incomplete_event_size=parcels.HEADER_BYTES,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until it is interrupted or stopped."""
        try:
            with self._listener:
                self._uvicorn.run([self._listener])
        finally:
            self._actions.close()

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(port: int | None) -> socket.socket:
    return listen(HOST, port, USUAL_PORT)
