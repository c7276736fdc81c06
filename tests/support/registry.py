"""An ACP registry on loopback, and stand-ins for npm and uv."""

import hashlib
import io
import json
import sys
import tarfile
import threading
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from foredeck.backend.registry.entries import platform
from support.deck import puppet

_NPM = """
prefix, name = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1]), sys.argv[-1].rpartition("@")[0]
(package := prefix / "node_modules" / name).mkdir(parents=True)
(package / "package.json").write_text(json.dumps({"bin": {"its-program": "cli.js"}}))
program = prefix / "node_modules/.bin/its-program"
"""
_UV = """
program = pathlib.Path(os.environ["UV_TOOL_BIN_DIR"], sys.argv[-1].partition("==")[0])
"""


def script(*traits):
    """The scripted agent as a program. It notes the arguments that it was given in ~/args."""
    return f'#!/bin/sh\necho "$@" > "$HOME/args"\nexec {puppet(*traits)}\n'.encode()


def put_program(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content or script())
    path.chmod(0o755)
    return path


def stand_in(deck, tool):
    """It installs the scripted agent under any name but `missing`."""
    source = f"""#!{sys.executable} -IS
import json, os, pathlib, sys
if "missing" in sys.argv[-1]:
    sys.exit("404 Not Found")
{_NPM if tool == "npm" else _UV}
program.parent.mkdir(parents=True)
program.write_bytes({script()!r})
program.chmod(0o755)
"""
    put_program(deck.bin / tool, source.encode())


def packed(kind, files):
    """A value that is text, and not bytes, makes a symbolic link."""
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in files.items():
                member = zipfile.ZipInfo(name)
                member.external_attr = (0o120777 if isinstance(content, str) else 0o100644) << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    else:
        with tarfile.open(fileobj=buffer, mode=f"w:{kind.partition('.')[2]}") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                if isinstance(content, str):
                    member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class Registry:
    def __init__(self, deck):
        self.agents, self.files, self.asked = {}, {}, []
        """A file that is text, and not bytes, is where to redirect to."""
        self.is_down = False
        self.flowing = threading.Event()
        """While it is clear, a download stops halfway."""
        self.flowing.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        deck.settings(registry_url=f"{self.url}/registry.json")

    def publish(self, id, version="1.0.0", **distribution):
        about = {"name": id.title(), "description": f"The {id} agent.", "authors": ["Example"]}
        self.agents[id] = {"id": id, "version": version, **about, "distribution": distribution}

    def publish_binary(self, id, version="1.0.0", content=None, **target):
        self.files[path := f"/{id}-{version}"] = content = content or packed("tar.gz", {"agent": script()})
        target = {"archive": self.url + path, "cmd": "./agent", "sha256": hashlib.sha256(content).hexdigest(), **target}
        self.publish(id, version, binary={platform(): target, "plan9-mips": {"unheard": "of"}})

    def close(self):
        self.flowing.set()
        self._server.shutdown()
        self._server.server_close()


@contextmanager
def serving(deck):
    registry = Registry(deck)
    try:
        yield registry
    finally:
        registry.close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry = self.server.registry
        registry.asked.append(self.path)
        listing = json.dumps({"version": "1.0.0", "agents": list(registry.agents.values()), "extensions": []})
        body = {"/registry.json": listing.encode(), **registry.files}.get(self.path)
        if registry.is_down or body is None:
            self.send_error(503 if registry.is_down else 404)
            return
        self.send_response(302 if isinstance(body, str) else 200)
        self.send_header(*(("Location", body) if isinstance(body, str) else ("Content-Length", len(body))))
        self.end_headers()
        with suppress(OSError, TypeError):
            self.wfile.write(body[: len(body) // 2])
            if self.path != "/registry.json":
                registry.flowing.wait()
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass
