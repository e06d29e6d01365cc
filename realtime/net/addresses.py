"""Who a peer is: its address behind proxies, and how much it has open."""

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")


@lru_cache(maxsize=1024)
def _parse(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    if with_port := _WITH_PORT.fullmatch(address):
        address = with_port[1] or with_port[2] or ""
    try:
        parsed = ipaddress.ip_address(address.partition("%")[0])
    except ValueError:
        return None
    return (parsed.ipv4_mapped or parsed) if isinstance(parsed, ipaddress.IPv6Address) else parsed


def is_loopback(address: str) -> bool:
    parsed = _parse(address)
    return parsed is not None and parsed.is_loopback


def network_of(address: str) -> str:
    """The address itself, or for IPv6 the /64 that one subscriber is given."""
    parsed = _parse(address)
    if parsed is not None and parsed.version == 6:
        return str(ipaddress.IPv6Network((parsed, 64), strict=False))
    return address


class Proxies:
    """The peers whose X-Forwarded headers are believed: loopback, and the named networks."""

    def __init__(self, named: Iterable[str]) -> None:
        self._networks = []
        for network in named:
            try:
                self._networks.append(ipaddress.ip_network(network, strict=False))
            except ValueError:
                raise ValueError(
                    f"the proxy {network!r} is not an IP address or a network such as 10.0.0.0/8"
                ) from None

    def __contains__(self, address: str) -> bool:
        parsed = _parse(address)
        if parsed is None:
            return False
        return parsed.is_loopback or any(parsed in network for network in self._networks)

    def client_address(self, peer: str, forwarded_for: str) -> str:
        """Follows X-Forwarded-For backwards for as long as a proxy vouches for the next hop."""
        address = peer
        for hop in reversed(forwarded_for.split(",")):
            if address not in self or (parsed := _parse(hop.strip())) is None:
                break
            address = str(parsed)
        return address


class Quota:
    """Counts something that peers hold, in total and by address. A key of None has no bound."""

    def __init__(self, total: int, per_address: int) -> None:
        self._left = total
        self._per_address = per_address
        self._held: Counter[str | None] = Counter()

    def take(self, key: str | None) -> bool:
        if not self._left or (key is not None and self._held[key] >= self._per_address):
            return False
        self._left -= 1
        self._held[key] += 1
        return True

    def give_back(self, key: str | None) -> None:
        self._left += 1
        self._held[key] -= 1
        if not self._held[key]:
            del self._held[key]
