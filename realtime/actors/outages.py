"""For how long each service's player clocks have stood still."""

from collections.abc import Iterable

import orjson

from realtime.store.interface import Contents


def account_for_outage(
    contents: Contents, served: Iterable[str], now_ms: int, allowance_ms: int
) -> tuple[dict[str, int], bytes]:
    """Each service's total downtime as of this start, and the record to store for the next.

    A service that the last server did not serve has been down since an earlier one stopped.
    """
    record: dict[str, dict[str, int]] = orjson.loads(contents.outages or b"{}")
    for account in record.values():
        account.setdefault("down_since", contents.alive_ms)
    for name in served:
        account = record.setdefault(name, {"downtime": 0})
        if "down_since" in account:
            account["downtime"] += now_ms - account.pop("down_since") + allowance_ms
    return {name: account["downtime"] for name, account in record.items()}, orjson.dumps(record)
