"""Memory for AI agents that knows whether a thing is still so.

Start with `Memory.open`, or `AsyncMemory.open`. The types of arguments and results are in `stillso.types`.
"""

from . import types
from ._async_memory import AsyncMemory
from ._call import Model
from ._errors import StillsoError, StoreError
from ._host import AsyncEmbedder, Embedder
from ._memory import Memory
from ._native import VERSION as _VERSION
from ._stores.contract import AsyncStore, Store, StoreChange
from ._stores.in_memory import InMemoryStore
from ._stores.sqlite import SqliteStore

__all__ = [
    "AsyncEmbedder",
    "AsyncMemory",
    "AsyncStore",
    "Embedder",
    "InMemoryStore",
    "Memory",
    "Model",
    "SqliteStore",
    "StillsoError",
    "Store",
    "StoreChange",
    "StoreError",
    "types",
]

__version__ = _VERSION
