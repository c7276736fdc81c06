import subprocess
import sys

from foredeck.backend.commands.table import COMMANDS


def test_a_daemon_starts_with_the_urgent_handlers_and_without_the_services_that_few_calls_need():
    code = (
        "import sys, foredeck.backend.daemon.server; from foredeck.backend.handlers import dispatch\n"
        "dispatch.load_urgent_handlers(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    loaded = {name.removeprefix("foredeck.backend.") for name in modules}
    assert {f"handlers.{command.feature()}" for command in COMMANDS.values() if command.spec.urgent} <= loaded
    assert not loaded & {"board", "library", "providers", "servers", "registry", "packages", "boundaries.boundary"}
