"""What the server sends."""

from typing import Literal, NotRequired, TypedDict

from games.warcluster.races import Color
from games.warcluster.state import MissionType


class Position(TypedDict):
    X: float
    Y: float


class PlanetData(TypedDict):
    Name: str
    Color: Color
    Position: Position
    IsHome: bool
    Texture: int
    Size: int
    LastShipCountUpdate: int
    ShipCount: int
    IsSpied: NotRequired[Literal[True]]
    MaxShipCount: int
    Owner: str


class SunData(TypedDict):
    Username: str
    Name: str
    Position: Position
    SunTextureId: int


class Terminus(TypedDict):
    Name: str
    Owner: str
    Position: Position


class MissionData(TypedDict):
    Color: Color
    Source: Terminus
    Target: Terminus
    Path: list[Position] | None
    Type: MissionType
    StartTime: int
    TravelTime: int
    Player: str
    ShipCount: int


class RaceData(TypedDict):
    ID: int
    Name: str
    Color: Color


class FractionData(TypedDict):
    Id: int
    Name: str
    Color: Color


class HomeData(TypedDict):
    Name: str
    Position: Position


class Corners(TypedDict):
    TopLeft: Position
    BottomRight: Position


class ServerParams(TypedDict):
    Command: Literal["server_params"]
    Timestamp: int
    HomeSPM: float
    PlanetsSPM: dict[str, float]
    ShipsDeathModifier: int
    Races: dict[str, RaceData]


class RequestSetupParams(TypedDict):
    Command: Literal["request_setup_params"]
    Timestamp: int


class LoginSuccess(TypedDict):
    Command: Literal["login_success"]
    Timestamp: int
    Username: str
    RaceID: int
    Fraction: FractionData
    Position: Position
    HomePlanet: HomeData


class LoginFail(TypedDict):
    Command: Literal["login_fail"]
    Timestamp: int
    Username: str


class ScopeOfViewResult(TypedDict):
    Command: Literal["scope_of_view_result"]
    Timestamp: int
    Planets: dict[str, PlanetData]
    Suns: dict[str, SunData]
    Missions: dict[str, MissionData]
    CanvasPoints: Corners


class SendMissions(TypedDict):
    Command: Literal["send_missions"]
    Timestamp: int
    Missions: NotRequired[dict[str, MissionData]]
    FailedMissions: NotRequired[dict[str, str]]


class StateChange(TypedDict):
    Command: Literal["state_change"]
    Timestamp: int
    Planets: NotRequired[dict[str, PlanetData]]
    Suns: NotRequired[dict[str, SunData]]
    Missions: NotRequired[dict[str, MissionData]]


class OwnerChange(TypedDict):
    Command: Literal["owner_change"]
    Timestamp: int
    Planet: dict[str, PlanetData]


class Error(TypedDict):
    Command: Literal["error"]
    Timestamp: int
    Message: str


Message = (
    ServerParams
    | RequestSetupParams
    | LoginSuccess
    | LoginFail
    | ScopeOfViewResult
    | SendMissions
    | StateChange
    | OwnerChange
    | Error
)
