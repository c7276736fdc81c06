"""Live values for a field of a command."""

import os
from glob import escape, glob

from ...backend.adapter.base import Backend
from ...backend.adapter.connect import address_of
from ...backend.commands.base import AnyCommand
from ...backend.commands.completion import Candidate, Complete

OF_THIS_MACHINE = {("file upload", "source"), ("file download", "target"), ("session export", "output")}
"""The fields that are not the other machine's under --host."""


async def live_values(backend: Backend, command: type[AnyCommand], field: str, asked: Complete) -> list[Candidate]:
    if not (address_of(backend) and (command.spec.path, field) in OF_THIS_MACHINE):
        return (await backend.call(asked)).items
    start = os.path.expanduser(asked.text)
    found = sorted(path for path in glob(escape(start) + "*") if path.isprintable())[: asked.limit]
    return [Candidate(id=asked.text + path.removeprefix(start) + "/" * os.path.isdir(path)) for path in found]
