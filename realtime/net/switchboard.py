"""What all the connections of one gateway share."""

import logging
import secrets
from typing import TYPE_CHECKING

import trio

from realtime.net.addresses import Quota
from realtime.net.budget import Budget
from realtime.net.deadlines import Deadlines
from realtime.net.limits import NetworkLimits
from realtime.net.outbox import Flusher
from realtime.net.strays import Siblings

if TYPE_CHECKING:
    from realtime.net.session import Session

log = logging.getLogger("rumpus.net")


def new_id() -> str:
    return secrets.token_urlsafe(15)


class Switchboard:
    nursery: trio.Nursery
    """Set when the gateway starts to run."""

    def __init__(self, limits: NetworkLimits, ping_interval: float, ping_timeout: float) -> None:
        self.limits = limits
        self.ping_interval = ping_interval
        self.ping_timeout = ping_timeout
        self.deadlines = Deadlines()
        self.flusher = Flusher(limits)
        self.input = Budget(limits.total_input_bytes, self.flusher)
        """What was read from peers, and is unfinished or waiting its turn."""
        self.replies = Budget(limits.total_outbox_bytes, self.flusher)
        """What has left an outbox for a polling reply that is still being written."""
        self.quota = Quota(limits.connections, limits.connections_per_address)
        self.sessions: dict[str, Session] = {}
        """By id, from the handshake until the transport has written its last."""
        self.accepting = False
        self.siblings: Siblings | None = None
        self._emptied = trio.lowlevel.ParkingLot()

    def forget(self, session: Session) -> None:
        if self.sessions.pop(session.sid, None):
            self.quota.give_back(session.limit_key)
            if not self.sessions:
                self._emptied.unpark_all()

    async def wait_until_empty(self) -> None:
        while self.sessions:
            await self._emptied.park()
