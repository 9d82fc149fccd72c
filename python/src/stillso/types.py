"""The types of every operation's arguments and results."""

from ._generated.types import *  # noqa: F403
from ._generated.types import __all__ as __all__
