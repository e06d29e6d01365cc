"""What a game's author writes against. The `realtime` package re-exports it."""
