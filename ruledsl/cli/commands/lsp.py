"""ruledsl lsp"""

from __future__ import annotations

import logging
import os
import sys

import click
from pygls.exceptions import JsonRpcException

from ruledsl.lsp.server import language_server


@click.command()
@click.option(
    "--stdio", is_flag=True, hidden=True, help="Some editors pass this. It is the only way to talk."
)
def command(stdio: bool) -> None:
    """Run the language server on standard input and output. Your editor starts this for you."""
    # pygls logs a refusal, such as of a rename, with a traceback, as if it were a fault.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
    )
    # pygls closes what it writes to, and `main` flushes standard output after that.
    language_server().start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
