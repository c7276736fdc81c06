"""Files that go with a prompt."""

import base64
import mimetypes
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..acp import wire
from ..acp.transport import Json
from ..errors import Code, ForedeckError
from ..paths import is_within

MAX_ATTACHMENT = 20 * 1024 * 1024
_MAX_EMBEDDED_TEXT = 256 * 1024
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\0\n]+)"|([^\s\0]+))')


@dataclass(frozen=True)
class Attachment:
    path: str
    media_type: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str) -> "Attachment":
        """Read when the prompt is queued, so that the agent gets what the person saw."""
        if not os.path.isfile(path):
            raise ForedeckError(Code.VALIDATION, f"{path} is not a file.", field="attach")
        if os.path.getsize(path) > MAX_ATTACHMENT:
            raise ForedeckError(
                Code.VALIDATION, f"{path} is over the limit of {MAX_ATTACHMENT >> 20} MiB.", field="attach"
            )
        return cls(path, mimetypes.guess_type(path)[0] or "", Path(path).read_bytes())

    def content_block(self, hello: wire.Initialized) -> Json:
        """The richest form that the agent takes. Every agent takes a link."""
        uri, family = Path(self.path).as_uri(), self.media_type.partition("/")[0]
        if family in ("image", "audio") and "svg" not in self.media_type and hello.offers("promptCapabilities", family):
            return {"type": family, "mimeType": self.media_type, "data": base64.b64encode(self.content).decode()}
        embeds = hello.offers("promptCapabilities", "embeddedContext")
        if embeds and len(self.content) <= _MAX_EMBEDDED_TEXT and b"\0" not in self.content:
            with suppress(UnicodeDecodeError):
                return {"type": "resource", "resource": {"uri": uri, "text": self.content.decode("utf-8-sig")}}
        return {"type": "resource_link", "uri": uri, "name": os.path.basename(self.path), "size": len(self.content)}


def mentioned_files(text: str, workspace: str) -> list[str]:
    """The workspace's files that follow an `@`. Pasted text is full of other uses of the sign, and those are left."""
    named = (quoted or bare.rstrip(".,;:!?)") for quoted, bare in _MENTION.findall(text))
    paths = dict.fromkeys(os.path.realpath(os.path.join(workspace, name)) for name in named)
    return [path for path in paths if is_within(path, workspace) and os.path.isfile(path)]
