"""What the sandbox's server and a playtest's have in common."""

from __future__ import annotations

import errno
import socket

from ruledsl.diagnostics import RuledslError
from ruledsl.project.files import reason

SAFE_HEADERS = {
    # CodeMirror writes its own style element. Scripts come only from this server.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def listen(address: str, port: int | None, usual: int) -> socket.socket:
    """The default is the usual port, so that an open page finds the next server, or else any free one."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    both = address == "::" and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server(
            (address, usual if port is None else port), family=family, dualstack_ipv6=both
        )
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise RuledslError(f"cannot listen on {address}: it is not an address of this machine") from None
        if port is None:
            return listen(address, 0, usual)
        why = "it is in use" if error.errno == errno.EADDRINUSE else reason(error).partition(" (while")[0]
        raise RuledslError(f"cannot listen on port {port}: {why}. Choose another with --port.") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
