"""Sets up Darsia matches, and reads what they send."""

from games.darsia import Lobby

SWORD = [{"x": x, "y": y} for x, y in [(1, 0), (-1, 0), (0, -1), (0, 1)]]
MENU = ("goto", {"where": "menu"})
ARENA = ("goto", {"where": "arena"})
FLAGS = ("canMove", "canAttack", "canUseSkill", "canPass")


def at(x, y):
    return {"x": x, "y": y}


def cells(points):
    return [(point["x"], point["y"]) for point in points]


def names(client):
    return [event.name for event in client.take()]


def token(number):
    return f"the-token-of-player-{number}"


async def seat(server, items, *, tokens=False):
    """`items` has a digit for each player: 1 for a sword, 2 for a bow."""
    players = [
        await server.connect(token(number) if tokens else None, query={"item": item})
        for number, item in enumerate(items)
    ]
    for player in players:
        await player.emit("match_ready_confirm")
    return players


async def started(rumpus, *characters, items=None, tokens=False):
    """A match in its first turn. Each of `characters` is a cell, or fields to change."""
    items = items or "1" * max(2, len(characters))
    server = await rumpus(Lobby, settings={"seats": len(items)})
    players = await seat(server, items, tokens=tokens)
    arrange(server, *characters)
    for player in players:
        player.take()
    return server, *players


def arrange(server, *characters):
    with server.arrange(server.game_ids[0]) as match:
        for number, changes in enumerate(characters):
            for name, value in (changes if type(changes) is dict else {"cell": changes}).items():
                setattr(match.characters[number], name, value)


async def info(client):
    await client.emit("request_match_info")
    return client.latest("match_info")


async def pawn(client, character_id):
    characters = (await info(client))["characters"]
    return next(character["pawn"] for character in characters if character["id"] == character_id)


async def health(client, character_id):
    return (await pawn(client, character_id))["currentStats"]["health"]


async def flags(client):
    turn = (await info(client))["turn"]
    return {flag for flag in FLAGS if turn[flag]}


async def move(client, x, y):
    return await client.call("try_move", {"targetLocation": at(x, y)})


async def attack(client, target):
    return await client.call("try_attack", {"targetId": target})


async def use(client, skill):
    return await client.call("try_use_skill", {"skillName": skill})


async def dash(client, x, y):
    return await client.call("confirm_use_dash", {"targetLocation": at(x, y)})


async def open_chest(client, x, y):
    return await client.call("try_open_chest", {"chestLocation": at(x, y)})


async def pass_turns(players, count):
    """Pass `count` times, and return the `start_turn` that followed each."""
    starts = []
    for _ in range(count):
        in_turn = (await info(players[0]))["turn"]["characterInTurn"]
        await players[in_turn - 1].emit("try_pass")
        starts += [player.latest("start_turn") for player in players][:1]
    return starts


def whose(start_turn):
    turn = start_turn["turn"]
    return turn["startReason"], turn["turnNumber"], turn["characterInTurn"]


def hit(target, kind, damage, aggressor=1):
    return "attack", {"aggressorId": aggressor, "targetId": target, "type": kind, "damage": damage}


def killed(victim, x, y, killer):
    chest = {"location": at(x, y), "droppedBy": victim, "turnsToOpen": 2}
    return "kill", {"killerCharacterId": killer, "killedCharacterId": victim, "droppedChest": chest}


def cast(skill, caster=1, **details):
    return "use_skill", {"casterId": caster, "skillName": skill, "skill": details}
