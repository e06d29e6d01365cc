"""Benchmarks through real sockets, against the installed command."""
