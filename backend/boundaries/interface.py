"""A runtime's own interface, in place of its ACP one."""

import re
from collections.abc import Sequence

from ..errors import Code, ForedeckError
from ..runtimes.catalogue import RUNTIMES, Interface
from ..runtimes.launch import Launch
from .choosing import Chosen
from .start import Start


def interface_of(chosen: Chosen) -> Interface:
    if interface := chosen.runtime.interface:
        return interface
    known = ", ".join(runtime.name for runtime in RUNTIMES.values() if runtime.interface)
    message = f"Foredeck knows no interface of {chosen.runtime.name}'s own. It knows those of {known}."
    raise ForedeckError(Code.RUNTIME_PLAN_FAILURE, message, agent=chosen.name, runtime=chosen.runtime.name)


def command_line(chosen: Chosen, start: Start, args: Sequence[str]) -> list[str]:
    """The person's own arguments come last, and an asking flag of ours gives way to one of theirs."""
    interface, agent = interface_of(chosen), chosen.agent
    argv = [*_without_acp(start.launch), *interface.args]
    if not any(arg.partition("=")[0] in interface.overridden_by for arg in (*argv, *args)):
        argv += interface.asking_args
    if start.wired:
        argv += start.wired.interface_args
    elif agent and agent.model and not {"--model", "-m"} & {arg.partition("=")[0] for arg in args}:
        argv.append(f"--model={agent.model}")
    return [*argv, *[interface.briefing_arg + start.briefing] * bool(start.briefing), *args]


def _without_acp(launch: Launch) -> list[str]:
    """Nor the flags that make a session ask, which the person's own may have to replace."""
    argv, asking = list(launch.argv), list(launch.runtime.asking_args)
    if asking and (places := [place for place in range(len(argv)) if argv[place : place + len(asking)] == asking]):
        del argv[places[-1] : places[-1] + len(asking)]
    return [argv[0], *(arg for arg in argv[1:] if not re.fullmatch(r"(--(experimental-)?)?acp", arg))]
