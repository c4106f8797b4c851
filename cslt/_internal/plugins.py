"""Take in a user's own recogniser or translator."""

from collections.abc import Callable
from threading import Lock
from typing import Any


class Plugin:
    """Calls a function, or an object's method, one call at a time: it may not be safe to share among threads."""

    def __init__(self, component: object, method: str) -> None:
        function = getattr(component, method, component)
        if not callable(function):
            raise TypeError(f"{component!r} is not a function, and has no {method} method")
        self._function: Callable[[Any], Any] = function
        self._lock = Lock()
        self.name = str(getattr(component, "name", None) or getattr(component, "__name__", type(component).__name__))

    def call(self, argument: object) -> Any:
        with self._lock:
            return self._function(argument)
