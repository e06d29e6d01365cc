"""From the id that an operator typed to a stored game, and to the code that can read it."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from realtime.cli.config import read_config
from realtime.cli.failures import Failure
from realtime.cli.loading import installed_games, load_games
from realtime.cli.printing import warn
from realtime.engine.keys import Keys
from realtime.engine.service import Service
from realtime.store.folder import KEY_FILE, KEY_VARIABLE, existing_key
from realtime.store.interface import Shelves, Summary

#: `robots~1/lobby` is a `robots/lobby` that was given up. No server serves such a name.
RETIRED = "~"


def find_game(reader: Shelves, wanted: str) -> Summary:
    found = [
        game
        for game in reader.summaries()
        if wanted == game.address
        or (wanted == game.address.partition("/")[2] and RETIRED not in game.address)
    ]
    if not found:
        raise Failure(f"no stored game has the id {wanted!r}: `rumpus games` lists them")
    if len(found) > 1:
        raise Failure(f"{wanted!r} could be {' or '.join(game.address for game in found)}")
    return found[0]


def service_for(
    address: str,
    specs: Sequence[str],
    config: Path | None,
    data: Path,
    recorded_settings: Mapping[str, bytes],
) -> Service:
    name = address.partition("/")[0].partition(RETIRED)[0]
    lobbies = load_games(specs or [name]) if specs or name in installed_games() else []
    if not any(getattr(lobby, "name", "") == name for lobby in lobbies):
        raise Failure(f"{address} needs the code of {name!r}: name it with --game")
    games = read_config(config, lobbies).games
    game = next(game for game in games if getattr(game.lobby, "name", "") == name)
    key = existing_key(data)
    if key is None:
        missing = f"neither {data / KEY_FILE} nor {KEY_VARIABLE}"
        warn(f"there is {missing}, so derived secrets will differ")
    service = Service(game.lobby, game.settings, Keys(key or secrets.token_bytes()))
    service.recorded_settings = recorded_settings
    return service
