"""Limits for each network address. A limit for each player is not enough, as tokens are free."""

from collections import Counter
from collections.abc import Iterable

from realtime.api.errors import Refused


class Shares:
    """How many of something each `Client.address` holds. None, the server's machine, has no limit.

    It is an index: keep the addresses in state, and build it in `__attrs_post_init__`.
    """

    def __init__(self, addresses: Iterable[str | None] = ()) -> None:
        self._held = Counter(filter(None, addresses))

    def require_below(self, address: str | None, most: int, things: str) -> None:
        if address and self._held[address] >= most:
            raise Refused(f"Too many {things} from your address")

    def take(self, address: str | None) -> None:
        if address:
            self._held[address] += 1

    def give_back(self, address: str | None) -> None:
        if address:
            self._held[address] -= 1
            if not self._held[address]:
                del self._held[address]
