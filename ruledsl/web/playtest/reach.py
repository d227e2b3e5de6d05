"""Where a table listens, and the address that its links lead to."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from attrs import frozen

from ruledsl.diagnostics import RuledslError

LOOPBACK = "127.0.0.1"
EVERYWHERE = "0.0.0.0"
_HOME_NETWORKS = tuple(map(ipaddress.ip_network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
"""The likeliest first: the last is also where containers get their addresses."""


@frozen
class Reach:
    listen: str = LOOPBACK
    url: str | None = None
    """What people's browsers are to ask for, if a proxy or a name stands before the server."""

    @classmethod
    def given(cls, listen: str | None, url: str | None) -> Reach:
        try:
            address = LOOPBACK if listen in (None, "localhost") else str(ipaddress.ip_address(listen or ""))
        except ValueError:
            raise RuledslError(
                f"--listen takes one of this machine's addresses, or {EVERYWHERE}, and not '{listen}'"
            ) from None
        return cls(address, None if url is None else _checked_url(url))

    @property
    def local(self) -> bool:
        """Whether only this machine can open the links."""
        return self.url is None and ipaddress.ip_address(self.listen).is_loopback

    def own_address(self, port: int) -> str:
        """For a browser on this machine."""
        return _address(LOOPBACK if ipaddress.ip_address(self.listen).is_unspecified else self.listen, port)

    def address(self, port: int) -> str:
        """For the players."""
        if self.url is None and ipaddress.ip_address(self.listen).is_unspecified:
            return _address(likeliest(_own_addresses()), port)
        return self.url or self.own_address(port)


def likeliest(addresses: Iterable[str]) -> str:
    """Of this machine's IPv4 addresses, the one that a phone in the same home is likeliest to reach."""
    usable = [it for it in map(ipaddress.ip_address, addresses) if not (it.is_loopback or it.is_link_local)]
    if not usable:
        raise RuledslError("this machine is on no network, so others cannot reach it")
    at_home = (address for network in _HOME_NETWORKS for address in usable if address in network)
    return str(next(at_home, usable[0]))


def _own_addresses() -> list[str]:
    import ifaddr

    return [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)]


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or len(url) > 200 or not url.isprintable() or any(mark in url for mark in "?#@ "):
        raise RuledslError(
            f"--url takes an address such as https://example.org/table/, and '{url}' is not one"
        )
    return url.rstrip("/") + "/"
