"""Rumpus: write a game's rules against these names. Tests use `realtime.testing`."""

from realtime.api.chance import Chance
from realtime.api.checking import Invalid, check, check_data, to_wire
from realtime.api.clients import EVERYONE, LOBBY, Audience, Client, fingerprint, group
from realtime.api.context import Context
from realtime.api.errors import GameError, Refused
from realtime.api.files import read_json, read_text
from realtime.api.game import Game
from realtime.api.messages import (
    CheckedAs,
    Length,
    Named,
    Pattern,
    Range,
    Secret,
    camel_case,
    keys_by,
)
from realtime.api.rules import on, receive, timer
from realtime.api.shares import Shares
from realtime.api.table import Table
from realtime.api.web import Site, route
from realtime.bots.bot import Bot, hears
from realtime.bots.match import MatchBot, MatchSoak
from realtime.bots.soak import Soak
from realtime.matches.letters import Wish
from realtime.matches.match import BaseMatch
from realtime.matches.matchmaker import BaseMatchmaker, Placed
from realtime.matches.standard import Match, Matchmaker
from realtime.net import Request, Response

__all__ = [
    "EVERYONE",
    "LOBBY",
    "Audience",
    "BaseMatch",
    "BaseMatchmaker",
    "Bot",
    "Chance",
    "CheckedAs",
    "Client",
    "Context",
    "Game",
    "GameError",
    "Invalid",
    "Length",
    "Match",
    "MatchBot",
    "MatchSoak",
    "Matchmaker",
    "Named",
    "Pattern",
    "Placed",
    "Range",
    "Refused",
    "Request",
    "Response",
    "Secret",
    "Shares",
    "Site",
    "Soak",
    "Table",
    "Wish",
    "camel_case",
    "check",
    "check_data",
    "fingerprint",
    "group",
    "hears",
    "keys_by",
    "on",
    "read_json",
    "read_text",
    "receive",
    "route",
    "timer",
    "to_wire",
]
