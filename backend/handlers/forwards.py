from ..commands.forwards import CreateForward, DeleteForward, Forward, ListForwards
from ..model.base import Page
from .call import Call, at_store


@at_store.of(CreateForward)
async def create(request: CreateForward, call: Call) -> Forward:
    return await call.services.forwards.create(request.local_port, request.remote_port)


@at_store.of(ListForwards)
async def list_forwards(request: ListForwards, call: Call) -> Page[Forward]:
    return request.paged([relay.record for relay in call.services.forwards.by_port.values()])


@at_store.of(DeleteForward)
async def delete(request: DeleteForward, call: Call) -> Forward:
    return await call.services.forwards.delete(request.port)
