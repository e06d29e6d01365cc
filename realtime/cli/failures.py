"""What the command reports in one line."""


class Failure(Exception):
    """Something that the operator can put right. The text names the cause."""


def first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
