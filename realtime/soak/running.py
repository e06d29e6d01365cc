"""A soak from its options to its report."""

import inspect
import shlex
import tempfile
import time
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from pathlib import Path

import attrs
import trio
import trio.testing

from realtime.api.clients import LOBBY
from realtime.api.errors import GameError
from realtime.api.game import Game
from realtime.bots.soak import Soak, bot_of
from realtime.cli.config import read_config
from realtime.soak.auditor import Auditor, Fault
from realtime.soak.report import Report
from realtime.soak.run import Run
from realtime.soak.stage import Stage

_USUAL_GAMES = 100
_USUAL_PLAYERS = 10


class SoakFailed(AssertionError):
    def __init__(self, report: Report) -> None:
        super().__init__(report.failure)
        self.report = report


async def soak(
    game: type[Game],
    *,
    games: int | None = None,
    seed: int = 0,
    days: float | None = None,
    config: Path | None = None,
    thorough: bool = False,
    data: Path | None = None,
    spec: str | None = None,
    on_progress: Callable[[Run], None] = lambda run: None,
) -> Report:
    """What `rumpus soak` does, with its options. A fault raises `SoakFailed`.

    It needs a clock that jumps ahead: with pytest, the fixture `autojump_clock`.
    """
    if not isinstance(trio.lowlevel.current_clock(), trio.testing.MockClock):
        raise RuntimeError("a soak needs virtual time: give the test the fixture `autojump_clock`")
    began, lobby = time.perf_counter(), game.lobby()
    plan, limits = _plan(lobby, config)
    if days is not None and plan.days is None:
        raise GameError(f"games of {lobby.name} come to an end, so its soak has no days")
    days = days or plan.days
    games = games or (_USUAL_GAMES if days is None else _USUAL_PLAYERS)
    auditor = Auditor(plan, thorough=thorough)
    async with trio.open_nursery() as nursery:
        stage = Stage(nursery, game, auditor, seed, settings=plan.game_settings, limits=limits)
        run = Run(stage, plan, auditor, seed, games, days)
        await run.play(on_progress)
        await stage.kill()
    service = stage.hub.services[lobby.name]
    report = Report(
        game=lobby.name,
        seed=seed,
        games=games,
        finished=run.finished,
        abandoned=auditor.abandoned,
        inputs=auditor.inputs,
        compared=auditor.compared,
        virtual_seconds=run.seconds,
        wall_seconds=round(time.perf_counter() - began, 3),
        digest=auditor.digest.hexdigest()[:16],
        troubles=dict(sorted(run.troubles.items())),
        counts=dict(sorted(plan.counts.items())),
        unreached=auditor.coverage.unreached(service),
    )
    fault: Fault | None = auditor.fault
    if fault is None:
        return report

    spec = spec or _spec_of(game)
    lobby_address = service.address(LOBBY)
    address = fault.address if fault.address and "/" in fault.address else lobby_address
    folder = data or Path(tempfile.mkdtemp(prefix=f"rumpus-soak-{lobby.name}-"))
    await auditor.evidence.write(folder, service, [address, lobby_address])
    report.fault, report.error = fault.description, fault.error
    repeat = {"--games": games, "--seed": seed, "--days": days, "--config": config}
    report.repeat = _command("soak", spec, repeat) + " --thorough" * thorough
    report.replay = _command("replay", address, {"--data": folder, "--game": spec})
    raise SoakFailed(report) from fault.error


def _plan(lobby: type[Game], config: Path | None) -> tuple[Soak, dict[str, object]]:
    cls = bot_of(lobby).soak
    if config is None:
        return cls(lobby, lobby.load_settings(dict(cls.settings), Path.cwd())), dict(cls.limits)
    file = read_config(config, [lobby])
    return cls(lobby, file.games[0].settings), attrs.asdict(file.limits)


def _spec_of(game: type[Game]) -> str:
    for entry in entry_points(group="rumpus.games", name=game.name):
        if entry.load() is game:
            return entry.name
    return f"{inspect.getfile(game)}:{game.__name__}"


def _command(name: str, argument: str, options: Mapping[str, object]) -> str:
    words = [str(word) for item in options.items() if item[1] is not None for word in item]
    return shlex.join(["rumpus", name, argument, *words])
