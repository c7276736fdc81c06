import sys
import threading
from importlib.util import find_spec, module_from_spec
from typing import Any

from pydantic import BaseModel

_loading = threading.Lock()


def load_sdk() -> None:
    """Import the SDK's JSON-RPC connection, and leave the rest of the package until something asks for it.

    The rest is the schema: hundreds of models that take most of a second, and that a client never uses.
    """
    with _loading:
        if "acp" in sys.modules:
            return
        spec = find_spec("acp")
        assert spec and spec.loader
        loader = spec.loader
        package = sys.modules["acp"] = module_from_spec(spec)

        def load_the_rest(name: str) -> Any:
            del vars(package)["__getattr__"]
            BaseModel.model_config["defer_build"] = True
            try:
                loader.exec_module(package)
            finally:
                del BaseModel.model_config["defer_build"]
            return getattr(package, name)

        vars(package)["__getattr__"] = load_the_rest
        __import__("acp.connection")
