"""Where games are kept. A store knows ids, numbers and bytes, and nothing of rules."""
