"""Unit types and factions, in the form in which clients fetch them."""

from typing import Annotated, Any, Literal, cast, get_args

from attrs import Factory, frozen

from realtime import Invalid, Length, Range, camel_case

DamageType = Literal["blade", "pierce", "impact", "fire", "cold", "arcane"]
type Ground = Literal[
    "flat", "castle", "village", "forest", "hills", "mountains", "swamp", "shallow_water",
    "deep_water", "sand", "frozen", "cave", "fungus", "reef", "unwalkable", "impassable",
]  # fmt: skip
Attribute = Literal[
    "quick", "slow", "resilient", "intelligent", "dim", "strong", "weak", "dextrous", "fearless",
    "loyal", "ambush", "regenerates", "leadership", "heals +4", "heals +8",
    # Unit files made for the original game hold these three, which have no effect.
    "cures", "illuminates", "teleport",
]  # fmt: skip
WeaponProperty = Literal["firststrike", "magical", "marksman", "poison", "slows"]

type Name = Annotated[str, Length(1, 60)]
type Resistances = dict[DamageType, Annotated[float, Range(-10, 1)]]

NO_WAY = -1
MOST_MOVES = 50


@frozen
class Footing:
    move: Annotated[int, Range(NO_WAY, 99)]
    cover: float

    def __attrs_post_init__(self) -> None:
        if self.move == 0:
            raise Invalid("move must be at least 1, or -1 for no way in")
        if self.move != NO_WAY and not 0 <= self.cover <= 1:
            raise Invalid("cover must be a fraction from 0 to 1")


@frozen
class Body:
    """What several unit types share, so that each one's file need not repeat it."""

    terrain: dict[Ground, Footing]
    resistances: Resistances


@camel_case
@frozen
class Attack:
    name: Name
    type: Literal["melee", "ranged"]
    damage_type: DamageType
    damage: Annotated[int, Range(1, 1000)]
    number: Annotated[int, Range(1, 20)]
    properties: list[WeaponProperty] = Factory(list)
    icon: str | None = None
    img: Any = None
    animation: Any = None


@camel_case
@frozen
class UnitType:
    name: Name
    cost: Annotated[int, Range(0)]
    level: Annotated[int, Range(0, 20)]
    max_hp: Annotated[int, Range(1)]
    max_xp: Annotated[int, Range(1)]
    move: Annotated[int, Range(1, MOST_MOVES)]
    alignment: Literal["lawful", "neutral", "chaotic"]
    attacks: Annotated[list[Attack], Length(0, 10)]
    terrain: dict[Ground, Footing]
    resistances: Resistances
    advances_to: list[str] = Factory(list)
    fixed_attributes: list[Attribute] = Factory(list)
    attribute_pool: list[Attribute] = Factory(list)
    omitted_attributes: list[Attribute] = Factory(list)
    attribute_count: Annotated[int, Range(0, 10)] = 2
    img: str | None = None
    sprite: Any = None
    animations: Any = None

    def __attrs_post_init__(self) -> None:
        for damage_type in get_args(DamageType):
            if damage_type not in self.resistances:
                raise Invalid("is missing", f"resistances.{damage_type}")

    def entry_cost(self, properties: frozenset[str]) -> int | None:
        """None if there is no way in."""
        if "impassable" in properties:
            return None
        return min((footing.move for footing in self._footings(properties)), default=None)

    def cover(self, properties: frozenset[str]) -> float:
        return max((footing.cover for footing in self._footings(properties)), default=0)

    def _footings(self, properties: frozenset[str]) -> list[Footing]:
        known = map(cast("dict[str, Footing]", self.terrain).get, properties)
        return [footing for footing in known if footing is not None and footing.move != NO_WAY]


@camel_case
@frozen
class Faction:
    name: Name
    recruit_list: Annotated[list[str], Length(1)]
    commander_list: Annotated[list[str], Length(1)]
