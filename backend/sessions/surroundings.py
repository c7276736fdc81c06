from collections.abc import Mapping
from dataclasses import dataclass

from ..background import Background
from ..checkpoints.recorder import Checkpoints
from ..config.settings import SettingsFile
from ..folders import Folders
from ..processes.children import Children
from ..proposals.inbox import Inbox
from ..proposals.rules import Rules
from ..runtimes.trust import Trust
from ..store.database import Database
from ..store.log import EventLog
from ..store.payloads import Payloads


@dataclass(frozen=True)
class Surroundings:
    """What all sessions share."""

    folders: Folders
    settings: SettingsFile
    database: Database
    log: EventLog
    payloads: Payloads
    children: Children
    inbox: Inbox
    rules: Rules
    background: Background
    checkpoints: Checkpoints
    trust: Trust
    env: Mapping[str, str]
    """The host's own, for what it runs on no caller's behalf."""
