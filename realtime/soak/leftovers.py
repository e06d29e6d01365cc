"""What a server still holds when every bot has left and every timer has run."""

import trio

from realtime.soak.stage import Stage


def count_tasks(stage: Stage) -> int:
    """The server's tasks, less those of live games and of the hub's alarm."""
    # An alarm starts its task when it is first set, and keeps it.
    owners = ("realtime.actors.actor.", "realtime.actors.clock.")

    def count(nursery: trio.Nursery) -> int:
        tasks = [task for task in nursery.child_tasks if not task.name.startswith(owners)]
        return len(tasks) + sum(count(inner) for task in tasks for inner in task.child_nurseries)

    return count(stage.nursery)


async def find_leftover(stage: Stage, tasks_at_start: int) -> str | None:
    hub, gateway = stage.hub, stage.gateway
    actors = hub.actors.values()
    game_tasks = sum(t.name.startswith("realtime.actors.actor.") for t in hub.nursery.child_tasks)
    counts = {
        "connections": gateway.connection_count,
        "bytes in outboxes": gateway.outbox_bytes,
        "sessions": len(hub.sessions),
        "members of games": sum(len(a.instance.members) for a in actors if a.instance),
        "listeners to games": sum(len(a.output.audiences.sessions) for a in actors),
        "inputs in channels": sum(actor.queued for actor in actors),
        "outputs waiting for a commit": sum(actor.output.held for actor in actors),
        "messages between games": len((await stage.store.contents()).mail),
        "idle games in memory": sum(
            not (a.rulebook.is_lobby or (a.instance and a.instance.timers.table)) for a in actors
        ),
        "tasks": count_tasks(stage) - tasks_at_start + game_tasks - len(actors),
    }
    left = [f"{name}: {count}" for name, count in counts.items() if count]
    return f"these are left: {', '.join(left)}" if left else None
