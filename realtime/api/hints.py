"""Reading annotations, which may be deferred, or name an alias made by `type`."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any, TypeAliasType, get_args, get_origin


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """Unlike `inspect.signature`, it does not fail on an annotation that is unknown."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def is_alias(hint: Any) -> bool:
    return isinstance(get_origin(hint) or hint, TypeAliasType)


def unaliased(hint: Any) -> Any:
    """What an alias stands for. Aliases inside that stay as they are."""
    while is_alias(hint):
        alias = get_origin(hint) or hint
        given = dict(zip(alias.__type_params__, get_args(hint), strict=False))
        value = alias.__value__
        if value in alias.__type_params__:
            hint = given.get(value, Any)
        elif alias.__type_params__ and (wanted := getattr(value, "__parameters__", ())):
            hint = value[tuple(given.get(parameter, Any) for parameter in wanted)]
        else:
            hint = value
    return hint
