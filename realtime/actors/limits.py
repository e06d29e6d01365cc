"""The `[limits]` table of the settings file: the network's limits, and those of games."""

import math

from attrs import asdict, frozen

from realtime.net import NetworkLimits


@frozen(kw_only=True)
class Limits(NetworkLimits):
    #: Inputs in a game's channel. Senders beyond it wait their turn, and are not read from.
    mailbox_size: int = 256
    #: Inputs of one game whose output is waiting for the disk, before its senders are slowed.
    uncommitted_inputs: int = 256
    #: Games that one client can be in. One more makes it leave the one that it used least lately.
    games_per_client: int = 32
    #: Live games of one service, in memory or not.
    games_per_service: int = 1_000_000
    #: Journal entries between a game's snapshots.
    snapshot_every: int = 12
    #: Journal entries of each game that are kept for `rumpus replay`.
    history_entries: int = 10_000
    #: A game leaves memory when nobody is connected to it and no timer is due for this long.
    idle_seconds: float = 60
    keep_finished_days: float = 7
    #: Past this size of the store, history and finished games go early.
    store_bytes: int = 8 * 2**30
    #: Added to each player clock after an outage, for reconnecting.
    reconnect_seconds: float = 10
    #: How long the sender of an input that made a rule fail is not read from.
    fault_pause_seconds: float = 1
    #: Answers kept for retries: for each player, and in all.
    receipts_per_player: int = 128
    receipt_bytes_per_player: int = 2**20
    receipt_bytes: int = 32 * 2**20
    #: What connection state recovery keeps for one client, and how many clients it waits for.
    recovery_events: int = 512
    recovery_bytes: int = 2**19
    recovery_clients: int = 10_000
    #: For the operator's token hook.
    hook_seconds: float = 10
    #: Threads for slow work, such as hashing passwords.
    slow_workers: int = 2
    #: Bots in live seats: in all, at the request of one address, and the longest that one stays.
    bots: int = 200
    bots_per_address: int = 20
    bot_seconds: float = 6 * 3600
    #: In a cluster, how long a node may be silent before its games go to the others.
    lease_seconds: float = 2.5
    #: Whether a connection without a token is refused.
    require_token: bool = False

    def __attrs_post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not (isinstance(value, bool) or 0 < value < math.inf):
                raise ValueError(f"{name} must be finite and above 0")
            # Beyond this, a time in milliseconds would not fit the store's integers.
            if name.endswith(("_seconds", "_days")) and value > 10**9:
                raise ValueError(f"{name} must be at most {10**9}")
