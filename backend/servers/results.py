"""The last test of each server. It holds only while the server is reached in the same way."""

import os

from ..config.records import Records
from ..folders import Folders
from ..library.store import server_checksum
from ..model.library import McpServer
from ..model.servers import ServerTest


class LastTests:
    def __init__(self, folders: Folders) -> None:
        self._records = Records(os.path.join(folders.state, "mcp-tests"), ServerTest)

    def of(self, server: McpServer) -> ServerTest | None:
        test = self._records.get(_key(server))
        return test and test.model_copy(update={"id": server.name})

    def record(self, server: McpServer, test: ServerTest) -> None:
        self._records.put(_key(server), test)

    def forget(self, server: McpServer) -> None:
        self._records.drop(_key(server))

    def changed(self, old: McpServer, new: McpServer) -> None:
        if _key(old) != _key(new):
            self.forget(old)


def _key(server: McpServer) -> str:
    return server_checksum(server.model_copy(update={"name": "", "description": "", "enabled": True}))
