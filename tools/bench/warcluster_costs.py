"""The server's CPU time for each kind of work, with 1,000 players and with 10,000.

The fleets that are already in flight crawl, so that their own timers are not measured.
"""

import math
from collections.abc import Callable
from http.client import HTTPConnection

from tools.bench.harness import Crowd, cpu_seconds
from tools.bench.warcluster_universe import Account, Commander, log_in, served_universe

CLIENTS = 200
ROUNDS = 25
PAGES = 3000
FLIGHT_LENGTH = 700


def distance(account: Account) -> float:
    return math.dist(account.home.position, account.neighbour.position)


def launch(commander: Commander) -> None:
    """Overshoots, so that all flights take as long and none lands while others are launched."""
    account = commander.account
    home, target = account.home, account.neighbour
    share = (FLIGHT_LENGTH / distance(account) + 1) / 2
    turn = {"X": home.x + (target.x - home.x) * share, "Y": home.y + (target.y - home.y) * share}
    commander.launch(Path=[turn])


def measure(players: int) -> dict[str, float]:
    with served_universe(players, fleet_speed=0.001) as (server, accounts):
        crowd = Crowd(server.port)
        # From the middle of the map, where both universes look alike.
        chosen = [account for account in accounts[:1000] if distance(account) < FLIGHT_LENGTH]
        commanders = log_in(crowd, chosen[:CLIENTS])
        count = len(commanders) * ROUNDS

        def cost(work: Callable[[], object], times: int = count) -> float:
            before = cpu_seconds(server)
            work()
            return (cpu_seconds(server) - before) / times * 1e6

        def rounds(act: Callable[[Commander], None], done: Callable[[Commander], int]) -> None:
            for _ in range(ROUNDS):
                goal = sum(map(done, commanders)) + len(commanders)
                for commander in commanders:
                    act(commander)
                assert crowd.run(until=lambda: sum(map(done, commanders)) >= goal)  # noqa: B023

        def land() -> None:
            assert not any(commander.late_ms for commander in commanders), "launching was too slow"
            assert crowd.run(until=lambda: not any(commander.due for commander in commanders))

        def read_pages() -> None:
            connection = HTTPConnection("127.0.0.1", server.port)
            for number in range(PAGES):
                connection.request(
                    "GET", f"/leaderboard/players/?page={1 + number % players // 10}"
                )
                assert connection.getresponse().read().count(b"Username") == 10
            connection.close()

        return {
            "view": cost(lambda: rounds(Commander.look, lambda commander: commander.views)),
            "leaderboard page": cost(read_pages, PAGES),
            "launch": cost(lambda: rounds(launch, lambda commander: commander.launches)),
            "arrival": cost(land),
        }


def main() -> None:
    small, large = measure(1000), measure(10_000)
    print(f"{'microseconds of CPU':20}{'1,000':>8}{'10,000':>8}{'ratio':>8}")
    for work in small:
        print(f"{work:20}{small[work]:8.0f}{large[work]:8.0f}{large[work] / small[work]:8.2f}")


if __name__ == "__main__":
    main()
