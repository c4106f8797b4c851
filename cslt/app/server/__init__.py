"""`cslt serve`: the HTTP API and the page."""

import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from cslt import InputError
from cslt.app.server.guard import Guard
from cslt.app.server.routes import Models, make_app

__all__ = ["Models", "serve"]

SHORTEST_TOKEN = 16


def serve(host: str, port: int, token: str | None, queue: int, load: Callable[[], Models]) -> None:
    """The address is checked and taken first, since the models are slow to load."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        is_local = ip_address(address[0]).is_loopback
        if (token or not is_local) and len(token or "") < SHORTEST_TOKEN:
            raise InputError(
                f"{host}: to listen here, set CSLT_TOKEN to a secret of {SHORTEST_TOKEN} characters or more"
            )
        listener = socket.create_server(address[:2], family=family)
    except OSError as error:
        raise InputError(f"{host}, port {port}: cannot listen here ({error.strerror})") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
        models = load()
        app = Guard(make_app(models), token, is_local, models.transcriber.cores.workers, queue)
        name = f"[{host}]" if ":" in host else host
        print(f"cslt: listening on http://{name}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        config = uvicorn.Config(
            app, log_level="error", access_log=False, ws="none", lifespan="off", server_header=False
        )
        uvicorn.Server(config).run([listener])
