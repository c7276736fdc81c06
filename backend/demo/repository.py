"""The scratch repository: a login check with a bug, and the test that shows it."""

import os
import subprocess
import tempfile
from pathlib import Path

from ..errors import Code, ForedeckError

PROMPT = "The login test fails after the refactor. Find out why, and fix it."
BUGGY_LINE = "    return token == stored\n"
FIXED_LINE = "    return decode(token) == stored\n"
MARKER = "# Part of the Foredeck demo."

_FILES = {
    "auth.py": f'''{MARKER}
import base64


def encode(secret):
    return base64.b64encode(secret.encode()).decode()


def decode(token):
    return base64.b64decode(token).decode()


def check_login(token, stored):
    """Whether the token from the browser stands for the stored secret."""
{BUGGY_LINE}''',
    "test_auth.py": """import unittest

from auth import check_login, encode


class LoginTest(unittest.TestCase):
    def test_the_right_token_logs_in(self):
        self.assertTrue(check_login(encode("sesame"), "sesame"))

    def test_a_wrong_token_does_not(self):
        self.assertFalse(check_login(encode("guess"), "sesame"))
""",
}


def create() -> str:
    workspace = Path(tempfile.mkdtemp(prefix="foredeck-"), "demo").resolve()
    workspace.mkdir()
    for name, text in _FILES.items():
        (workspace / name).write_text(text)
    # The user's own git set-up (hooks, signing, GIT_DIR) has no business here.
    env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    author = ("-c", "user.name=Foredeck demo", "-c", "user.email=demo@example.invalid")
    for step in (("init", "--quiet"), ("add", "."), (*author, "commit", "--quiet", "--message", "Refactor the login")):
        if (done := subprocess.run(["git", *step], cwd=workspace, env=env, capture_output=True, text=True)).returncode:
            raise ForedeckError(Code.IO_FAILURE, f"git could not make the demo repository: {done.stderr.strip()}")
    return str(workspace)
