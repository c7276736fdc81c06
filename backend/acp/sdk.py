import sys
import threading

from pydantic import BaseModel

_loading = threading.Lock()


def load_sdk() -> None:
    """Import the ACP SDK. Few of its hundreds of models are used; not building the rest saves 0.3 s and 19 MB."""
    with _loading:
        if "acp" not in sys.modules:
            BaseModel.model_config["defer_build"] = True
            try:
                __import__("acp")
            finally:
                del BaseModel.model_config["defer_build"]
