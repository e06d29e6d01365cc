"""The operator's settings, with the maps, units and factions that they bring."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from attrs import asdict, frozen

from games.fey.maps import GameMap
from games.fey.roster import Body, Faction, UnitType
from realtime import Context, Invalid, Range, check_data, read_json, read_text, to_wire

type Count = Annotated[int, Range(1)]
type Days = Annotated[float, Range(0.001, 36_500)]

BUNDLED = Path(__file__).parent / "data"
RANDOM_FACTION = "random"
DAY = 86_400

_FILE_NAME = re.compile(r"[\w -][\w .'()-]{0,79}")
_SUFFIXES = {"maps": ".map", "bodies": ".json", "units": ".json", "factions": ".json"}


@frozen(kw_only=True)
class Options:
    """The table `[games.fey]`."""

    folder: str | None = None
    game_page: str = "/play/fey/"
    starting_gold: Annotated[int, Range(0)] = 100
    max_rooms: Count = 1000
    rooms_per_player: Count = 10
    rooms_per_address: Count = 30
    max_matches: Count = 100_000
    matches_per_player: Count = 200
    matches_per_address: Count = 1000
    keep_finished_days: Days = 30
    keep_abandoned_days: Days = 365
    max_accounts: Count = 100_000
    login_days: Count = 30
    attempt_minutes: Count = 15
    failed_logins_per_account: Count = 10
    failed_logins_per_address: Count = 30
    signups_per_address: Count = 30


@frozen(kw_only=True)
class Settings(Options):
    maps: dict[str, GameMap]
    units: dict[str, UnitType]
    factions: dict[str, Faction]

    @cached_property
    def units_on_the_wire(self) -> dict[str, Any]:
        """Kept, since converting them takes milliseconds and any client may ask for them."""
        return {type_id: to_wire(kind) for type_id, kind in self.units.items()}


type Ctx = Context[Settings]


def load_settings(values: dict[str, Any], settings_folder: Path) -> Settings:
    options = check_data(Options, values)
    folders = [BUNDLED]
    if options.folder is not None:
        folders.append(_operators_folder(settings_folder / options.folder))
    files = {kind: _files(folders, kind) for kind in _SUFFIXES}
    types = files["units"]
    bodies = _load(files["bodies"], read_json, lambda data: check_data(Body, data))
    maps = _load(files["maps"], read_text, GameMap)
    if clash := files["factions"].get(RANDOM_FACTION):
        raise Invalid(f"{clash}: that name is kept for a faction drawn by lot")
    return Settings(
        **asdict(options),
        maps={f"{name}.map": game_map for name, game_map in maps.items()},
        units=_load(types, read_json, lambda data: _unit_type(data, bodies, types)),
        factions=_load(files["factions"], read_json, lambda data: _faction(data, types)),
    )


def _operators_folder(folder: Path) -> Path:
    if not any((folder / kind).is_dir() for kind in _SUFFIXES):
        raise Invalid(f"{folder}: must hold a folder named {' or '.join(_SUFFIXES)}")
    return folder


def _files(folders: list[Path], kind: str) -> dict[str, Path]:
    """By name without the suffix. A later folder's file replaces an earlier one's."""
    found = {}
    for folder in folders:
        for path in sorted((folder / kind).glob("[!.]*")):
            if path.suffix.lower() == _SUFFIXES[kind]:
                if not _FILE_NAME.fullmatch(path.stem):
                    raise Invalid(f"{path}: name it with letters, digits, spaces, - and _")
                found[path.stem.lower() if kind == "factions" else path.stem] = path
            elif _SUFFIXES[kind] + ".txt" == "".join(path.suffixes[-2:]).lower():
                raise Invalid(f"{path}: remove .txt from the end of its name")
    return dict(sorted(found.items()))


def _load[T](
    files: dict[str, Path], read: Callable[[Path], Any], build: Callable[[Any], T]
) -> dict[str, T]:
    loaded = {}
    for name, path in files.items():
        data = read(path)
        with _blaming(path):
            loaded[name] = build(data)
    return loaded


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Invalid as problem:
        raise Invalid(f"{path}: {problem}") from None


def _unit_type(data: Any, bodies: dict[str, Body], types: Mapping[str, Path]) -> UnitType:
    if isinstance(data, dict) and "body" in data:
        name = data.pop("body")
        if not isinstance(name, str) or name not in bodies:
            raise Invalid(f"must be one of {', '.join(bodies)}", "body")
        for key, shared in to_wire(bodies[name]).items():
            own = data.get(key, {})
            data[key] = shared | own if isinstance(own, dict) else own
    unit_type = check_data(UnitType, data)
    _require_types(unit_type.advances_to, "advancesTo", types)
    return unit_type


def _faction(data: Any, types: Mapping[str, Path]) -> Faction:
    faction = check_data(Faction, data)
    _require_types(faction.recruit_list, "recruitList", types)
    _require_types(faction.commander_list, "commanderList", types)
    return faction


def _require_types(names: list[str], key: str, types: Mapping[str, Path]) -> None:
    for index, name in enumerate(names):
        if name not in types:
            raise Invalid(f"there is no unit type {name!r}", f"{key}[{index}]")
