"""Bots: what an author writes, and what drives one in a live seat, a load test or a soak."""
