"""A small game that uses every facility of the API, and can be told to misbehave."""

from attrs import Factory, define, frozen

from realtime import LOBBY, Game, Refused, Secret, Table, group, on, receive, timer

ANN = "ann's secret token"
BOB = "bob's secret token"


@frozen
class Settings:
    step: int = 1


@frozen
class Enter:
    pass


@frozen
class Counted:
    amount: int


@frozen
class Password:
    password: Secret


@define
class Counter(Game):
    count: int = 0
    story: list[str] = Factory(list)
    rows: Table[list[int]] = Factory(Table)
    closed: bool = False

    @receive
    def enter(self, ctx, _: Enter):
        if self.closed:
            raise Refused("Closed")
        self.story.append("join")
        return ctx.game_id

    def keeps_seat(self, client):
        return client.has_token

    def on_drop(self, ctx):
        self.story.append("drop")

    def on_return(self, ctx):
        self.story.append("return")

    def on_leave(self, ctx):
        self.story.append("leave")

    @on("add")
    def add(self, ctx, amount: int = 1):
        if amount < 0:
            raise Refused("Only upwards")
        self.count += amount * ctx.settings.step
        ctx.send("count", self.count)
        ctx.tell(LOBBY, Counted(amount))
        return self.count

    @on("peek")
    def peek(self, ctx):
        ctx.unchanged()
        return self.count

    @on("roll")
    def roll(self, ctx):
        return ctx.chance.integer(1, 1_000_000)

    @on("pass")
    def pass_(self, ctx, padding: int = 0):
        self.count += 1
        return [self.count, ctx.derive_secret("pass"), " " * padding]

    @on("row")
    def row(self, ctx, key: str, value: int | None):
        if value is None:
            self.rows.pop(key, None)
        else:
            self.rows.setdefault(key, []).append(value)

    @on("listen")
    def listen(self, ctx, names: list[str]):
        ctx.unchanged()
        ctx.listen(ctx.client.id, map(group, names))

    @on("say")
    def say(self, ctx, to: list[str], skip: list[str], within: str | None):
        ctx.unchanged()
        ctx.send(
            "said", to=map(group, to), skip=[*map(group, skip)], within=within and group(within)
        )

    @on("start")
    def start(self, ctx, name: str, seconds: float, key: str = ""):
        ctx.start_timer(name, seconds, key)

    @on("cancel")
    def cancel(self, ctx, name: str, key: str = ""):
        ctx.cancel_timer(name, key)

    @on("left")
    def left(self, ctx, name: str):
        ctx.unchanged()
        return {"seconds": ctx.time_left(name)}

    @timer("clock")
    @timer("world", world=True)
    def ring(self, ctx, key: str):
        self.story.append(f"{ctx.event}{key}@{ctx.now_ms % 10**7}")
        ctx.send("rang", ctx.event + key)

    @timer("bomb")
    def bomb(self, ctx):
        self.count = -1
        raise RuntimeError("the bomb went off")

    @on("break")
    def break_halfway(self, ctx, _: Password):
        self.count = -1
        ctx.send("count", self.count)
        raise RuntimeError("a slip")

    @on("close")
    def close(self, ctx):
        self.closed = True

    @on("end")
    def end(self, ctx):
        ctx.send("over")
        ctx.end()


@define
class Hall(Game):
    name = "counting"
    creates = (Counter,)
    settings_class = Settings

    total: int = 0
    ended: list[str] = Factory(list)

    @on("open")
    def open(self, ctx, game_id: str):
        ctx.hand_over(ctx.create(Counter(), game_id), Enter())

    @on("enter")
    def enter(self, ctx, game_id: str):
        ctx.unchanged()
        ctx.hand_over(game_id, Enter())

    @on("who")
    def who(self, ctx):
        ctx.unchanged()
        return [ctx.client.player, ctx.client.account]

    @receive
    def counted(self, ctx, counted: Counted):
        self.total += counted.amount

    def on_game_end(self, ctx, game_id):
        self.ended.append(game_id)


async def player_in(server, game_id="a", token=None, *, opens=True):
    client = await server.connect(token)
    assert await client.call("open" if opens else "enter", game_id) == game_id
    return client
