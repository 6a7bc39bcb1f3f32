"""A fit happens whole or not at all."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def all_or_nothing(fit: Method) -> Method:
    """Give the estimator its attributes back if `fit` fails or is interrupted.

    They are not copied, so `fit` must replace them and never change one in place.
    """

    @wraps(fit)
    def guarded(self: object, *arguments: Any, **options: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)
