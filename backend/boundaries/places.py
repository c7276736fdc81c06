"""Where boundaries are kept."""

import os

from ..folders import Folders


def boundaries_folder(folders: Folders, uid: str = "", runtime: str | None = None) -> str:
    """Of all agents, of one, or its one for a runtime."""
    return os.path.join(folders.data, "boundaries", uid, *filter(None, [runtime]))
