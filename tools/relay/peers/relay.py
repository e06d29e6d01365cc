"""The relay's hot path on python-socketio, uvicorn and uvloop. usage: python relay.py PORT"""

import itertools
import sys

import socketio
import uvicorn

sio = socketio.AsyncServer(async_mode="asgi", async_handlers=False)
numbers = itertools.count(1)
members: dict[str, tuple[str, str]] = {}


@sio.on("newgame")
async def new_game(sid: str) -> dict:
    room = f"G{next(numbers)}"
    members[sid] = room, "host"
    await sio.enter_room(sid, room)
    return {"gameID": room}


@sio.on("joingame")
async def join_game(sid: str, data: dict) -> dict:
    room, username = members[sid] = data["gameID"], data["username"]
    await sio.enter_room(sid, room)
    await sio.emit("playerConnect", {"username": username}, room=room)
    return {"gameState": "initial"}


@sio.on("game-message")
async def game_message(sid: str, data: dict) -> dict:
    room, username = members[sid]
    await sio.emit("game-message", {**data, "username": username}, room=room)
    return {"message": "ok"}


uvicorn.run(
    socketio.ASGIApp(sio),
    host="127.0.0.1",
    port=int(sys.argv[1]),
    loop="uvloop",
    log_level="error",
    timeout_keep_alive=75,
)
