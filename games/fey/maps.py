"""Map files, and what their terrain codes mean."""

import re
from functools import cache

from attrs import define, field

from games.fey.hexes import Hex, hex_at, neighbours
from realtime import Invalid

MOST_TEAMS = 4
LONGEST_SIDE = 200


def _by_code(groups: dict[str, str]) -> dict[str, frozenset[str]]:
    return {
        code: frozenset(properties.split())
        for codes, properties in groups.items()
        for code in codes.split()
    }


# Clients have these two tables built in, so a code that is added here would look wrong there.
_BASES = _by_code(
    {
        "Gg Gs Gd Gll Re Rb Rd Rr Rrc Rp Ss": "flat",
        "Ch Ce": "castle",
        "Kh Ke": "castle keep",
        "Wo Wog Wot": "deep_water",
        "Ww Wwt Wwg": "shallow_water",
        "Wwf": "shallow_water flat",
        "Sw": "swamp",
        "Ai Aa": "frozen",
        "Hh Hhd Hd": "hills",
        "Ha": "hills frozen",
        "Mm Md": "mountains",
        "Ms": "mountains frozen",
        "Dd Ds": "sand",
        "Uu Uh": "cave",
        "Ur": "cave flat",
        "Mv": "impassable",
    }
)
_OVERLAYS = _by_code(
    {
        "Fd Fdw Fdf Fda Fp Fpw Fpf Fpa Fm Fmw Fmf Fma Ft Ftr": "forest",
        "Ve Vht": "village",
        "Vhs Vm": "village water",
        "Vud": "village cave",
        "Bw/ Bw|": "flat water",
        "Uf": "fungus",
        "Xm": "impassable",
    }
)
_FLAT = frozenset({"flat"})
_SPELLINGS = {code.lower(): code for code in (*_BASES, *_OVERLAYS)}
_CODE = r"[A-Za-z_][A-Za-z_/|\\]{1,3}"
_CELL = re.compile(rf"(?:([0-9]{{1,3}})\s+)?({_CODE})(?:\^({_CODE}))?")


@cache
def _properties(base: str, overlay: str | None) -> frozenset[str]:
    for code in filter(None, (base, overlay)):
        # An unknown code counts as grass, so a slip of the shift key would go unnoticed.
        if (spelling := _SPELLINGS.get(code.lower(), code)) != code:
            raise Invalid(f"{code!r} must be written {spelling!r}")
    ground = _BASES.get(base, _FLAT)
    return (ground - _FLAT) | _OVERLAYS[overlay] if overlay in _OVERLAYS else ground


@define
class GameMap:
    """Made from the text of a map file. `Invalid` names the line and the cell that is wrong."""

    #: Tidied as it is read, so that no client's parser can see another map in it.
    text: str
    width: int = field(init=False, default=0)
    height: int = field(init=False, default=0)
    terrain: dict[Hex, frozenset[str]] = field(init=False, factory=dict)
    #: The properties of each cell's text.
    legend: dict[str, list[str]] = field(init=False, factory=dict)
    starts: dict[int, Hex] = field(init=False, factory=dict)
    villages: list[Hex] = field(init=False, factory=list)
    #: For each castle hex, a hex that stands for all those joined to it.
    castles: dict[Hex, Hex] = field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        rows = []
        for number, line in enumerate(self.text.splitlines(), 1):
            if line.strip() and "=" not in line:
                cells = [" ".join(cell.split()) for cell in line.split(",")]
                self._add_row(cells, f"line {number}")
                rows.append(", ".join(cells))
        self.text = "\n".join(rows) + "\n"
        if len(self.starts) < 2 or len(self.starts) != max(self.starts):
            found = ", ".join(map(str, sorted(self.starts))) or "none"
            raise Invalid(f"needs starts numbered 1, 2 and so on, as in '1 Kh'; it has {found}")
        for place, properties in self.terrain.items():
            if "village" in properties:
                self.villages.append(place)
            self._join_castle(place)

    def _add_row(self, cells: list[str], line: str) -> None:
        for x, cell in enumerate(cells):
            try:
                self._add_cell(hex_at(x, self.height), cell)
            except Invalid as error:
                raise Invalid(error.problem, f"{line}, cell {x + 1}") from None
        self.width = self.width or len(cells)
        self.height += 1
        if len(cells) != self.width:
            raise Invalid(f"has {len(cells)} cells, but the first row has {self.width}", line)
        if max(self.width, self.height) > LONGEST_SIDE:
            raise Invalid(f"a map has at most {LONGEST_SIDE} columns and rows", line)

    def _add_cell(self, place: Hex, cell: str) -> None:
        parts = _CELL.fullmatch(cell)
        if not cell:
            raise Invalid("is empty; remove the comma or add a terrain code")
        if parts is None:
            raise Invalid(
                f"{cell[:30]!r} is not a terrain code such as Gg, Gg^Fd or 1 Kh; "
                "cells are separated by commas and have no quotes"
            )
        start, base, overlay = parts.groups()
        self.terrain[place] = _properties(base, overlay)
        if cell not in self.legend:
            self.legend[cell] = sorted(self.terrain[place])
        if start is not None:
            self._add_start(int(start), place)

    def _add_start(self, team: int, place: Hex) -> None:
        if not 1 <= team <= MOST_TEAMS:
            raise Invalid(f"a start's number must be 1 to {MOST_TEAMS}")
        if team in self.starts:
            raise Invalid(f"team {team} has a start already")
        if "impassable" in self.terrain[place]:
            raise Invalid("a start cannot be impassable")
        self.starts[team] = place

    def _join_castle(self, first: Hex) -> None:
        frontier = [first]
        while frontier:
            place = frontier.pop()
            if "castle" in self.terrain.get(place, ()) and place not in self.castles:
                self.castles[place] = first
                frontier += neighbours(place)
