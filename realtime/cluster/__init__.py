"""Many servers on one Valkey or Redis, called the engine here. docs/scaling.md has the design.

Games are spread over shards. A node runs one hub for each shard that it owns, which starts,
recovers and stops as a lone server's does. Sessions stay on the node that has their socket.
"""
