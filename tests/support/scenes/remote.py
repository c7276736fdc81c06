from ..remote import script
from . import case


@case("HOST_UNREACHABLE", real=True)
async def no_route(deck, **_):
    script(deck.bin / "ssh", "echo 'ssh: connect to host box port 22: Connection refused' >&2; exit 255")
    return "session", "list", "--host", "box"


@case("HOST_MISMATCH", real=True)
async def not_installed(deck, **_):
    script(deck.bin / "ssh", "exit 127")
    return "session", "list", "--host", "box"
