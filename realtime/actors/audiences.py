"""Which connections hear what in one game. This is the server's knowledge, not game state."""

from collections.abc import Collection, Iterable, Mapping

from realtime.actors.calls import Caller
from realtime.api.clients import EVERYONE
from realtime.engine.effects import Keys, Send
from realtime.net import Outgoing


class Audiences:
    __slots__ = ("_groups_of", "_shared", "sessions")

    def __init__(self) -> None:
        self.sessions: dict[str, Caller] = {}
        #: The listeners of each group and of each player's id, by client id.
        self._shared: dict[str, dict[str, Caller]] = {}
        self._groups_of: dict[str, tuple[str, ...]] = {}

    def add(self, session: Caller) -> None:
        self.sessions[session.client.id] = session
        self._enter(session, (session.client.player,))

    def remove(self, client_id: str) -> Caller | None:
        session = self.sessions.pop(client_id, None)
        if session is not None:
            self._leave(client_id, (session.client.player, *self._groups_of.pop(client_id, ())))
        return session

    def listen(self, client_id: str, groups: tuple[str, ...]) -> None:
        if session := self.sessions.get(client_id):
            self._leave(client_id, self._groups_of.get(client_id, ()))
            self._groups_of[client_id] = groups
            self._enter(session, groups)

    def _enter(self, session: Caller, keys: Iterable[str]) -> None:
        for key in keys:
            self._shared.setdefault(key, {})[session.client.id] = session

    def _leave(self, client_id: str, keys: Iterable[str]) -> None:
        for key in keys:
            listeners = self._shared.get(key, {})
            if listeners.pop(client_id, None) and not listeners:
                del self._shared[key]

    def send(self, send: Send, asker: Caller | None) -> int:
        """Returns how many got it. `asker` can be told why, by id, even if it was not let in."""
        if send.to is EVERYONE and not send.skip and send.within is None:
            receivers: Collection[Caller] = self.sessions.values()
        elif not (receivers := self._select(send, asker)):
            return 0
        outgoing = Outgoing(send.json, send.attachments)
        for session in receivers:
            session.send(outgoing)
        return len(receivers)

    def _select(self, send: Send, asker: Caller | None) -> list[Caller]:
        chosen = self._union(send.to)
        if asker is not None and send.to == asker.client.id:
            chosen = {asker.client.id: asker}
        skipped = self._union(send.skip)
        allowed = chosen if send.within is None else self._union(send.within)
        return [s for key, s in chosen.items() if key in allowed and key not in skipped]

    def _union(self, keys: Keys) -> Mapping[str, Caller]:
        if not isinstance(keys, str):
            return {id_: session for key in keys for id_, session in self._union(key).items()}
        if keys == EVERYONE:
            return self.sessions
        if keys in self.sessions:
            return {keys: self.sessions[keys]}
        return self._shared.get(keys, {})
