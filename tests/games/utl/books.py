"""A slow disk, which opens the gaps between lobby and channel, and a check that they agree."""

import trio

from realtime.store.memory import MemoryStore

COMMIT_SECONDS = 0.01


class SlowStore(MemoryStore):
    slow = False

    async def commit(self, batch):
        if self.slow:
            await trio.sleep(COMMIT_SECONDS)
        await super().commit(batch)


async def catch_up(server):
    server.store.slow = False
    await server.advance(2 * COMMIT_SECONDS)


def assert_books_agree(server):
    lobby = server.game()
    channels = {channel: server.game(channel) for channel in server.game_ids}
    assert {key: listing.seats for key, listing in lobby.channels.items()} == {
        key: len(channel.seats) for key, channel in channels.items()
    }
    users = lobby.users.read.values()
    seated = [(s.id, key, s.guest.client) for key, c in channels.items() for s in c.seats]
    placed = [(u.guest.id, u.place.channel, u.place.client) for u in users if u.place]
    assert sorted(seated) == sorted(placed)
    assert all(user.place or user.guest.client in lobby.online for user in users)
    assert set(lobby.online) <= set(server.hub.sessions)
    unseated = {user.guest.client for user in users if not user.channel}
    assert set(lobby.waiting) == unseated & set(lobby.online)


def assert_nothing_is_left(server):
    lobby = server.game()
    assert not (lobby.users or lobby.online or lobby.waiting or lobby.channels or server.game_ids)
