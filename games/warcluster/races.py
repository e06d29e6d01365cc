"""The six races. They are colours only, and give no bonus and no alliance."""

from typing import TypedDict

from attrs import frozen


class Color(TypedDict):
    R: float
    G: float
    B: float


@frozen
class Race:
    id: int
    name: str
    #: From 0 to 1.
    color: Color
    #: From 0 to 255.
    byte_color: Color


def _rgb(red: float, green: float, blue: float) -> Color:
    return {"R": red, "G": green, "B": blue}


NEUTRAL_COLOR = _rgb(0.78431373, 0.70588235, 0.54901961)
RACES = (
    Race(0, "InitLab", _rgb(0.89215684, 0.031372547, 0.05490196), _rgb(228, 8, 14)),
    Race(1, "VarnaLab", _rgb(0.95490196, 0.29411765, 0.058823529), _rgb(244, 75, 15)),
    Race(2, "Hackafe", _rgb(0.99372549, 0.79411765, 0.015686275), _rgb(254, 203, 4)),
    Race(3, "BurgasLab", _rgb(0.39215686, 0.89803921, 0.10196078), _rgb(100, 229, 26)),
    Race(4, "Hackube", _rgb(0, 0.81568627, 1), _rgb(0, 208, 255)),
    Race(5, "ZaraLab", _rgb(1, 0, 0.78431373), _rgb(255, 0, 200)),
)
