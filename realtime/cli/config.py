"""The settings file."""

import inspect
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from attrs import Factory, frozen

from realtime.actors.identity import TokenHook
from realtime.actors.limits import Limits
from realtime.api.checking import Invalid, check_data
from realtime.api.files import read_text
from realtime.api.game import Game
from realtime.api.messages import Range
from realtime.cli.failures import Failure
from realtime.cli.loading import installed_games, load_object


@frozen
class ServerTable:
    allow_origins: list[str] = Factory(list)
    trusted_proxies: list[str] = Factory(list)
    #: `module:function` or `file.py:function`.
    token_hook: str | None = None


@frozen
class _File:
    server: ServerTable = Factory(ServerTable)
    limits: Limits = Factory(Limits)
    games: dict[str, dict[str, Any]] = Factory(dict)


@frozen
class _EveryGame:
    recovery_seconds: Annotated[float, Range(0, 10**9)] = 0


@frozen
class ServedGame:
    lobby: type[Game]
    settings: Any
    recovery_seconds: float


@frozen
class Config:
    server: ServerTable
    limits: Limits
    games: list[ServedGame]
    token_hook: TokenHook | None


def read_config(path: Path | None, lobbies: Sequence[type[Game]]) -> Config:
    text = "" if path is None else read_text(path)
    folder = Path.cwd() if path is None else path.resolve().parent
    try:
        file = check_data(_File, tomllib.loads(text))
        names = {getattr(lobby, "name", "") for lobby in lobbies}
        if strangers := file.games.keys() - names - set(installed_games()):
            raise Invalid("no game of this name is served", f"games.{min(strangers)}")
        games = [_served(lobby, file, folder) for lobby in lobbies]
    except (tomllib.TOMLDecodeError, Invalid) as error:
        raise Failure(f"{path}: {error}" if path else str(error)) from None
    return Config(file.server, file.limits, games, _token_hook(file.server.token_hook, folder))


def _served(lobby: type[Game], file: _File, folder: Path) -> ServedGame:
    name = getattr(lobby, "name", "")
    values = dict(file.games.get(name, {}))
    try:
        common = check_data(_EveryGame, {"recovery_seconds": values.pop("recovery_seconds", 0)})
        return ServedGame(lobby, lobby.load_settings(values, folder), common.recovery_seconds)
    except Invalid as problem:
        raise problem.under(f"games.{name}") from None


def _token_hook(spec: str | None, folder: Path) -> TokenHook | None:
    if spec is None:
        return None
    hook: TokenHook = load_object(spec, folder)
    if not inspect.iscoroutinefunction(hook):
        raise Failure(f"the token hook {spec} must be an async function")
    return hook
