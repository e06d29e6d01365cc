"""Players who behave like the real clients, and the usual table of Ann, Bob and Cyd."""

from urllib.parse import unquote

from games.utl import Lobby
from games.utl.deck import Deck
from games.utl.settings import Settings

DOCUMENT = {
    "createPlayer": ("init/createPlayer", "player"),
    "createChannel": ("channel/create", "channel"),
    "gotoChannel": ("channel/join", "channelId"),
    "nextRound": ("utl/nextRound", None),
    "selectedAnswers": ("utl/selectedAnswers", "answers"),
    "selectedJudgment": ("utl/selectedJudgment", "judgment"),
}
NAMES = ["Ann", "Bob", "Cyd", "Dee", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jon", "Kit"]


def settings(blanks=1, **limits):
    """The smallest deck that is allowed. Each answer can be found in a frame as `<id>`."""
    questions = [{"id": n, "text": f"Q{n}" + " ______" * blanks} for n in range(1, 11)]
    answers = [{"id": n, "text": f"<{n}>", "definition": ""} for n in range(1, 111)]
    return Settings(deck=Deck(questions, answers), **limits)


def token_of(name):
    return f"the secret of {name.lower()}".ljust(16)


class Player:
    def __init__(self, server, client, document=False):
        self.server = server
        self.client = client
        self.document = document
        self.profile = None
        self._lobby, self._view = {}, {}
        self._unread = []

    def _catch_up(self):
        for name, data in self.client.take():
            self._unread.append((name, data))
            if name in ("playerCreated", "init/playerCreated"):
                self.profile = data["player"]
            elif name in ("updateLobby", "lobby/update"):
                self._lobby = data["lobby"]
            elif name in ("updateChannel", "channel/update"):
                self._view = self._view | data["channel"]
        return self

    def take(self):
        events, self._unread = self._catch_up()._unread, []
        return events

    def heard(self, event):
        return [data for name, data in self.take() if name == event]

    def lines(self):
        return [unquote(line["message"]) for line in self.heard("chat/message")]

    @property
    def id(self):
        return self._catch_up().profile["id"]

    @property
    def lobby(self):
        return self._catch_up()._lobby

    @property
    def waiting(self):
        return [
            user["name"] for user in self.lobby["lobbyUsers" if self.document else "waitingPlayers"]
        ]

    @property
    def view(self):
        return self._catch_up()._view

    @property
    def status(self):
        return self.view["currentStatus"]

    @property
    def entry(self):
        return self.entry_of(self)

    def entry_of(self, other):
        return next(entry for entry in self.view["players"] if entry["id"] == other.id)

    def column(self, key):
        return [entry[key] for entry in self.view["players"]]

    def send_nowait(self, event, *arguments):
        if self.document and event in DOCUMENT:
            event, key = DOCUMENT[event]
            arguments = [{key: value} for value in arguments]
        self.client.emit_nowait(event, *arguments)

    async def send(self, event, *arguments):
        self.send_nowait(event, *arguments)
        await self.server.settle()

    async def refused(self, event, *arguments):
        """The reason, which must be all that the request brought."""
        self.take()
        await self.send(event, *arguments)
        [(name, reason)] = self.take()
        assert name == "err"
        return reason

    async def create(self, **options):
        await self.send("createChannel", {"opts": {"channelName": "Den", **options}})
        return self.view["id"]

    async def drop(self):
        await self.client.drop()


async def stranger(server, document=False):
    return Player(server, await server.connect(), document)


async def arrive(server, name, document=False, token=None):
    client = await server.connect(token or token_of(name), revision=4 if document else 3)
    player = Player(server, client, document)
    await player.send("createPlayer", name)
    return player


async def come_back(server, name, channel, document=False):
    player = await arrive(server, name, document)
    await player.send("gotoChannel", channel)
    return player


class Party:
    def __init__(self, server, players, channel):
        self.server = server
        self.players = players
        self.channel = channel
        #: What each player submitted in this round, by id.
        self.played = {}

    def __iter__(self):
        return iter(self.players)

    @property
    def state(self):
        return self.server.game(str(self.channel))

    @property
    def idle_marks(self):
        return [seat.idle_marks for seat in self.state.seats]

    def hush(self):
        for player in self:
            player.take()

    async def start(self):
        """The first seat is drawn as the judge."""
        self.server.script(0)
        await self.players[0].send("nextRound")

    async def answer(self, *players):
        for player in players:
            self.played[player.id] = player.entry["hand"][:1]
            await player.send("selectedAnswers", [0])

    async def to_judging(self, *players):
        """These players answer, by default all but the judge, and the time runs out."""
        present = [player for player in self if player.client.connected]
        await self.answer(*players or [p for p in present if not p.entry["isGameMaster"]])
        await self.server.advance(present[0].view["timer"])

    def carrier_of(self, author, viewer):
        cards = self.played[author.id]
        return next(entry["id"] for entry in viewer.view["players"] if entry["hand"] == cards)

    async def pick(self, judge, *authors):
        for author in authors:
            await judge.send("selectedJudgment", self.carrier_of(author, judge))


async def gather(server, size=3, document=False, names=NAMES, **options):
    players = [await arrive(server, name, document) for name in names[:size]]
    channel = await players[0].create(**options)
    for player in players[1:]:
        await player.send("gotoChannel", channel)
    return Party(server, players, channel)


async def playing(rumpus, size=3, blanks=1, document=False, **options):
    """A new server on which the first round has just been dealt."""
    server = await rumpus(Lobby, settings=settings(blanks))
    party = await gather(server, size, document, **options)
    await party.start()
    return party
