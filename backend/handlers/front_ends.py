import asyncio

from ..commands.front_ends import DemoWorkspace, PrepareDemo
from ..demo import repository
from .dispatch import Here, in_caller


@in_caller.of(PrepareDemo)
async def prepare_demo(request: PrepareDemo, here: Here) -> DemoWorkspace:
    return DemoWorkspace(workspace=await asyncio.to_thread(repository.create), agent="demo", prompt=repository.PROMPT)
