"""What the command reports in one line."""


class Failure(Exception):
    """Something that the operator can put right. The text names the cause."""
