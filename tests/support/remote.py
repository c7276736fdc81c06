"""Another machine for a test: a second deck, reached through a stand-in for ssh or through a real sshd on loopback."""

import os
import pwd
import queue
import shlex
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from foredeck.backend.adapter.connect import connect
from foredeck.backend.remote.link import Address, Link

from .deck import Deck, wait_until

HOST = "box"


def script(path, text):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class Box:
    """`near` is the deck that the person sits at, and `far` is the other machine's."""

    def __init__(self, root):
        for name in ("near", "far"):
            (root / name).mkdir()
        self.root, self.near, self.far = root, Deck(root / "near"), Deck(root / "far")
        (self.far.home / ".profile").write_text(f"export PATH={self.far.bin} FROM_PROFILE=yes\n")
        self._start()

    def _start(self):
        """As sshd does, the stand-in gives its last argument to a shell with that machine's own environment."""
        env = shlex.join(f"{name}={value}" for name, value in self.far.env.items())
        script(
            self.near.bin / "ssh",
            f"""printf '%s\\n' "$@" > {self.root}/ssh-arguments; for line; do :; done
            [ -e {self.root}/down ] && echo 'ssh: connect to host box port 22: Connection refused' >&2 && exit 255
            echo $$ >> {self.root}/ssh-pids; printf 'Welcome to the box!'
            exec env -i {env} sh -c "$line" """,
        )

    def cut(self):
        started = set(map(int, (self.root / "ssh-pids").read_text().split()))
        for process in psutil.Process().children(recursive=True):
            if process.pid in started:
                process.kill()

    def set_down(self, is_down):
        (self.root / "down").touch() if is_down else (self.root / "down").unlink()

    def cli(self, *args, **options):
        return self.near.cli("--host", HOST, "--cwd", self.far.workspace, *args, **options)

    def json(self, *args, **options):
        return self.near.json("--host", HOST, "--cwd", self.far.workspace, *args, **options)

    def spawn(self, *args, **options):
        return self.near.spawn("--host", HOST, "--cwd", self.far.workspace, *args, **options)

    def connect(self):
        """ssh is found on this process's own PATH, which must start with the near deck's."""
        link = Link(Address(HOST, self.near.env, {"cwd": str(self.far.workspace)})).greet(mode="channels")
        return connect(folders=self.near.folders, caller=self.near.caller, link=link)

    def close(self):
        self.near.close()
        self.far.close()


class SshBox(Box):
    """With keys, a config and known hosts of its own. The connection passes through a cable that can be pulled."""

    def _start(self):
        root = self.root
        for name in ("host-key", "key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / name], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        env = " ".join(f'"{name}={value}"' for name, value in self.far.env.items())
        (root / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {root}/host-key\nAuthorizedKeysFile {root}/key.pub\n"
            f"PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nAuthenticationMethods publickey\nSetEnv {env}\n"
        )
        if os.getuid() == 0:
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        self._sshd = subprocess.Popen([program, "-D", "-f", root / "sshd_config", "-E", root / "sshd.log"])
        wait_until(lambda: (root / "sshd.log").exists() and "Server listening" in (root / "sshd.log").read_text())
        self.port, self.cable = port, Cable(port)
        (root / "known_hosts").write_text(f"{HOST} {(root / 'host-key.pub').read_text()}")
        self.configure()
        script(self.near.bin / "ssh", f'exec {shutil.which("ssh")} -F {root}/ssh_config "$@"')

    def configure(self, *lines):
        user = pwd.getpwuid(os.getuid()).pw_name
        usual = (
            f"HostName 127.0.0.1\nPort {self.cable.port}\nUser {user}\nHostKeyAlias {HOST}\n"
            f"IdentityFile {self.root}/key\nIdentitiesOnly yes\nIdentityAgent none\nUpdateHostKeys no\n"
            f"UserKnownHostsFile {self.root}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
        )
        Path(self.root, "ssh_config").write_text("".join(f"{line}\n" for line in lines) + usual)

    def cut(self):
        self.cable.cut()

    def set_down(self, is_down):
        self.cable.is_down = is_down

    def close(self):
        try:
            super().close()
        finally:
            self.cable.close()
            self._sshd.terminate()
            self._sshd.wait()


class Cable:
    """Relays TCP. Cutting it loses whatever is on its way."""

    def __init__(self, target):
        self.is_down = False
        self.connections = 0
        self.delay = 0
        """Seconds, each way."""
        self._target = target
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._ends, self._stalled = [], []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        for end in list(self._ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """What is open now carries nothing more, and neither end is told."""
        self._stalled = list(self._ends)

    def close(self):
        self.cut()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        for end in (self._listener, *self._ends):
            end.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if self.is_down:
                    near.close()
                    continue
                self.connections += 1
                self._ends += [near, far := socket.create_connection(("127.0.0.1", self._target))]
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, target):
        on_its_way = queue.Queue(64)
        threading.Thread(target=self._deliver, args=(on_its_way, target), daemon=True).start()
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self._stalled:
                    on_its_way.put((time.monotonic() + self.delay, data))
        on_its_way.put(None)

    def _deliver(self, on_its_way, target):
        with suppress(OSError):
            for due, data in iter(on_its_way.get, None):
                time.sleep(max(due - time.monotonic(), 0))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
