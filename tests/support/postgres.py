"""A PostgreSQL server of a test's own, reached only through a socket in a temporary folder."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "tr0ub4dor-and-3"


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or list(filter(None, [shutil.which("pg_ctl")]))
    if not found:
        pytest.skip("PostgreSQL is not installed.")
    return Path(found[-1]).parent


class Cluster:
    def __enter__(self):
        self._programs, self._numbers = _programs(), itertools.count()
        # pytest's own folders are closed to other users, and too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="foredeck-pg-", dir="/tmp"))
        (self.folder / "password").write_text(PASSWORD)
        self._as = {}
        if os.getuid() == 0:  # The server refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        self._run("initdb", "-U", "deck", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync")
        with open(self.folder / "data/postgresql.conf", "a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(check=False)
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", "server.log")

    def stop(self, check=True):
        """As a crash would: no checkpoint, and no goodbye to any client."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate", check=check)

    def address(self, database, password=PASSWORD):
        return f"postgresql://deck{f':{password}' * bool(password)}@/{database}?host={self.folder}"

    def new_database(self):
        """The address of an empty one."""
        self.sql(self.address("postgres"), f"CREATE DATABASE {(name := f'board{next(self._numbers)}')}")
        return self.address(name)

    @staticmethod
    def sql(address, statement):
        import psycopg

        with psycopg.connect(address, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _run(self, program, *args, check=True):
        env = {"PGDATA": str(self.folder / "data"), "PATH": os.defpath, "LANG": "C.UTF-8"}
        command = [self._programs / program, *args]
        subprocess.run(command, cwd=self.folder, env=env, check=check, stdout=subprocess.DEVNULL, **self._as)
