"""Runs games: an actor each, the journal that they share, and the clients that reach them."""
