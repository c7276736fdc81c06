"""The handlers of every command that needs the store. Importing a module registers its handlers."""

# pyright: reportUnusedImport=false
from . import (  # noqa: F401
    accounts,
    changes,
    completion,
    files,
    forwards,
    history,
    proposals,
    runtimes,
    sessions,
    terminals,
    trust,
    turns,
    watch,
)
from .call import at_store

HANDLERS = at_store
