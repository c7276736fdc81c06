"""Where boundaries are kept."""

import os

from ..folders import Folders


def boundaries_folder(folders: Folders, uid: str = "") -> str:
    return os.path.join(folders.data, "boundaries", uid)
