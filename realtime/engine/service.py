"""A served game: its lobby, the classes that the lobby creates, and their settings."""

import hashlib
import random
from collections.abc import Callable, Mapping
from typing import Any

import orjson

from protocol import jsontext
from realtime.api.chance import Chance
from realtime.api.errors import GameError
from realtime.api.game import Game
from realtime.engine import system
from realtime.engine.keys import Keys
from realtime.engine.mistakes import require_name
from realtime.engine.rule import MESSAGE, MISSING, Rule
from realtime.engine.rulebook import Rulebook, overrides
from realtime.engine.storing import Codec


def seeded_dice(seed: str) -> Chance:
    return Chance(random.Random(seed).random)


class Service:
    def __init__(
        self,
        lobby: type[Game],
        settings: Any,
        keys: Keys,
        *,
        recovery_seconds: float = 0,
        dice: Callable[[str], Chance] = seeded_dice,
    ) -> None:
        require_name(lobby)
        self.name = lobby.name
        self.keys = keys
        self.dice = dice
        #: For how long connection state recovery waits. 0 turns it off.
        self.recovery_seconds = recovery_seconds
        self.rulebooks = {cls.__name__: Rulebook(cls, lobby) for cls in (lobby, *lobby.creates)}
        self.lobby = self.rulebooks[lobby.__name__]
        self.translate = lobby.translate if overrides(lobby, "translate") else None
        self.reports_endings = overrides(lobby, "on_game_end")
        #: The class of each event that is not the lobby's, and of those that can name their game.
        self.owners: dict[str, Rulebook] = {}
        self.routed: dict[str, Rulebook] = {}
        self._receivers: dict[type, Rule] = {}
        for rulebook in self.rulebooks.values():
            self._index(rulebook)
        for rulebook in self.rulebooks.values():
            for cls, rule in self._receivers.items():
                rulebook.add(Rule(MISSING, rule.name, system.missing, [(str, ""), (cls, None)]))

        self._settings_codec = Codec(lobby.settings_class, f"{lobby.__name__}.settings_class")
        self.settings = settings
        self.settings_json = jsontext.dumps(self._settings_codec.store(settings))
        self.settings_digest = hashlib.sha256(self.settings_json).hexdigest()[:24]
        self._settings = {self.settings_digest: settings}
        #: Earlier settings, by digest, which stored games may still be using.
        self.recorded_settings: Mapping[str, bytes] = {}

    def _index(self, rulebook: Rulebook) -> None:
        if not rulebook.is_lobby:
            self.owners |= dict.fromkeys(rulebook.requests, rulebook)
            if overrides(rulebook.cls, "game_for"):
                self.routed |= dict.fromkeys(rulebook.requests, rulebook)
        for (kind, _), rule in rulebook.rules.items():
            if kind == MESSAGE:
                self._receivers[rule.parameters[0][0]] = rule

    def receiver_of(self, message: object) -> Rule:
        if type(message) not in self._receivers:
            raise GameError(f"no @receive rule of {self.name} takes a {type(message).__name__}")
        return self._receivers[type(message)]

    def rulebook_of(self, game: Game) -> Rulebook:
        rulebook = self.rulebooks.get(type(game).__name__)
        if rulebook is None or rulebook.is_lobby:
            raise GameError(f"{type(game).__name__} is not in {self.lobby.kind}.creates")
        return rulebook

    def settings_for(self, digest: str) -> Any:
        if digest not in self._settings:
            self._settings[digest] = self._restore_settings(self.recorded_settings[digest])
        return self._settings[digest]

    def _restore_settings(self, json: bytes) -> Any:
        # A newer release may have added or dropped a setting since these were recorded.
        present = orjson.loads(self.settings_json)
        recorded = orjson.loads(json)
        merged = {name: recorded.get(name, value) for name, value in present.items()}
        return self._settings_codec.restore(merged)

    def address(self, game_id: str) -> str:
        return f"{self.name}/{game_id}"
