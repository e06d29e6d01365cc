"""Dice that a replay can roll again."""

from collections.abc import Callable, Sequence


class Chance:
    """Every draw is made of numbers from [0, 1), so a test can script any of them."""

    __slots__ = ("random",)

    def __init__(self, random: Callable[[], float]) -> None:
        #: One number from [0, 1).
        self.random = random

    def integer(self, low: int, high: int) -> int:
        """One of `low` to `high`, both included."""
        return low + int(self.random() * (high - low + 1))

    def choice[T](self, options: Sequence[T]) -> T:
        """One number r picks `options[floor(r * len(options))]`."""
        return options[int(self.random() * len(options))]

    def sample[T](self, options: Sequence[T], count: int) -> list[T]:
        """`count` different options, one number each. Zeros pick the first ones, in order."""
        pool = list(options)
        for place in range(count):
            other = self.integer(place, len(pool) - 1)
            pool[place], pool[other] = pool[other], pool[place]
        return pool[:count]

    def shuffled[T](self, options: Sequence[T]) -> list[T]:
        return self.sample(options, len(options))

    def code(self, length: int, symbols: str = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789") -> str:
        return "".join(self.choice(symbols) for _ in range(length))
