"""One game's whole state, and the one function through which it changes."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from protocol import jsontext
from realtime.api.clients import LOBBY, Client
from realtime.api.errors import GameError, Refused
from realtime.api.game import Game
from realtime.api.table import Table
from realtime.engine.context import RuleContext
from realtime.engine.effects import Post, Reply, digest
from realtime.engine.rule import SYSTEM, TIMER, Rule
from realtime.engine.rulebook import Rulebook
from realtime.engine.service import Service
from realtime.engine.timers import Timers

OK = Reply(b'[{"message":"ok"}]')


def refusal_reply(reason: str) -> Reply:
    return Reply(jsontext.dumps([{"error": reason}]), refusal=reason)


def store_client(client: Client | None) -> tuple[Any, ...] | None:
    if client is None:
        return None
    return (
        client.id,
        client.player,
        client.has_token,
        client.token_is_issued,
        client.account,
        client.address,
    )


def restore_client(data: Sequence[Any] | None) -> Client | None:
    return None if data is None else Client(*data)


class Instance:
    __slots__ = (
        "downtime",
        "ended",
        "game",
        "game_id",
        "members",
        "migrated",
        "parked",
        "rulebook",
        "seed",
        "sequence",
        "service",
        "settings",
        "settings_digest",
        "stored_tables",
        "time_ms",
        "timers",
    )

    def __init__(
        self,
        service: Service,
        rulebook: Rulebook,
        game_id: str,
        game: Game,
        *,
        seed: str,
        time_ms: int,
        downtime: int,
        settings_digest: str,
    ) -> None:
        self.service = service
        self.rulebook = rulebook
        self.game_id = game_id
        self.game = game
        self.seed = seed
        #: Of the last journalled input.
        self.time_ms = time_ms
        self.sequence = 0
        #: How much of the server's total downtime this game's clocks already allow for.
        self.downtime = downtime
        self.members: Table[Client] = Table()
        self.timers = Timers()
        #: Timers whose rule failed. They wait for the next start of the server.
        self.parked: list[str] = []
        self.ended = False
        #: Whether the stored snapshot is of an earlier version.
        self.migrated = False
        #: The tables whose rows the store has, and of which it needs only the changes.
        self.stored_tables: Mapping[str, object] = {}
        self.use_settings(settings_digest)

    @property
    def address(self) -> str:
        return self.service.address(self.game_id)

    def use_settings(self, settings_digest: str) -> None:
        self.settings_digest = settings_digest
        self.settings = self.service.settings_for(settings_digest)

    def create(self, game: Game, game_id: str, now_ms: int) -> Instance:
        seed = hashlib.sha256(f"{self.seed}/{self.sequence}/{game_id}".encode()).hexdigest()[:32]
        return Instance(
            self.service,
            self.service.rulebook_of(game),
            game_id,
            game,
            seed=seed,
            time_ms=now_ms,
            downtime=self.downtime,
            settings_digest=self.settings_digest,
        )

    def request(
        self, rule: Rule, client: Client, arguments: Sequence[Any], size: int, now_ms: int
    ) -> RuleContext:
        """Check what a client sent, then apply it."""
        try:
            if rule.guard is not None:
                ctx = RuleContext(self, rule.name, client, now_ms)
                rule.guard(self.game, ctx, arguments[0] if arguments else None)
            values = rule.check(arguments, size)
        except Refused as refusal:
            return self.refuse(refusal, rule.name, client, arguments, now_ms)
        return self.apply(rule, client, values, now_ms, arguments)

    def apply(
        self,
        rule: Rule,
        client: Client | None,
        values: Sequence[Any],
        now_ms: int,
        arguments: Sequence[Any] = (),
        event: str = "",
        replaying: bool = False,
    ) -> RuleContext:
        """Run a rule. If this raises, the state is not to be trusted any more.

        `event` and `arguments` are the client's request, in case it is refused.
        """
        # Encoded first, because the rule may keep the values and alter them.
        payload = b"" if replaying else rule.encode(values)
        if now_ms < self.time_ms:
            now_ms = self.time_ms
        ctx = RuleContext(self, rule.name, client, now_ms)
        try:
            answer = rule.function(self.game, ctx, *values)
        except Refused as refusal:
            if ctx.touched or rule.kind == TIMER:
                raise GameError(
                    f"{rule.place} refused too late: a rule checks first, and changes afterwards"
                ) from refusal
            return self.refuse(refusal, event or rule.name, client, arguments, now_ms)
        if ctx.changed and self.rulebook.watches_changes and not (ctx.quiet or self.ended):
            self.game.on_change(ctx)
            ctx.changed = True
        if answer is not None:
            ctx.reply(answer)
        elif not ctx.answered:
            ctx.effects.append(OK)
        if (ctx.changed or ctx.touched or ctx.drew_chance) and not replaying:
            self._record(rule, client, payload, ctx)
        return ctx

    def _record(self, rule: Rule, client: Client | None, payload: bytes, ctx: RuleContext) -> None:
        if self.ended and self.service.reports_endings:
            ctx.effects.append(Post(LOBBY, SYSTEM, "$ended", jsontext.dumps([self.game_id])))
            ctx.reaches_out = True
        self.sequence += 1
        self.time_ms = ctx.now_ms
        ctx.entry = orjson.dumps(
            (
                self.sequence,
                ctx.now_ms,
                rule.kind,
                rule.name,
                store_client(client),
                orjson.Fragment(payload),
                digest(ctx.effects),
            )
        )

    def refuse(
        self,
        refusal: Refused,
        event: str,
        client: Client | None,
        arguments: Sequence[Any],
        now_ms: int,
    ) -> RuleContext:
        ctx = RuleContext(self, event, client, max(now_ms, self.time_ms))
        ctx.changed = False
        if client is not None:
            refusal.arguments = arguments
            self.game.on_refusal(ctx, refusal)
            if ctx.touched:
                raise GameError(f"{self.rulebook.kind}.on_refusal must change nothing")
        if not ctx.answered:
            ctx.effects.append(refusal_reply(refusal.reason))
        ctx.refusal = refusal
        return ctx
