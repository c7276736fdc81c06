"""Each way to install gives a `foredeck` that plays the demo, away from the checkout. It installs the last commit."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(600)]

CHECKOUT = Path(__file__).parents[2]


def python(*args, **env):
    subprocess.run([sys.executable, "-m", *map(str, args)], env={**os.environ, **env}, check=True)


def into_venv(root, requirement):
    python("venv", root / "venv")
    subprocess.run([root / "venv/bin/pip", "install", "--quiet", requirement], check=True)
    return root / "venv/bin"


def wheel(root, source):
    python("build", "--wheel", "--outdir", root / "dist", source)
    (built,) = (root / "dist").iterdir()
    folders = ("app", "backend", "themes", "widgets")
    tracked = subprocess.check_output(["git", "ls-files", *folders], cwd=source, text=True).split()
    shipped = {name for name in zipfile.ZipFile(built).namelist() if ".dist-info/" not in name}
    assert shipped == {f"foredeck/{name}" for name in tracked}
    return into_venv(root, built)


def git_url(root, source):
    return into_venv(root, f"git+{source.as_uri()}")


def uv_tool(root, source):
    folders = {"UV_TOOL_DIR": str(root / "tools"), "UV_TOOL_BIN_DIR": str(root / "out")}
    python("uv", "tool", "install", "--quiet", "--python", sys.executable, source, **folders)
    return root / "out"


def pipx(root, source):
    folders = {"PIPX_HOME": str(root / "tools"), "PIPX_BIN_DIR": str(root / "out"), "PIPX_MAN_DIR": str(root / "man")}
    python("pipx", "install", "--quiet", source, **folders)
    return root / "out"


@pytest.mark.parametrize("install", [wheel, git_url, uv_tool, pipx])
def test_an_installed_foredeck_plays_the_demo(deck, install):
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, source := deck.root / "source"], check=True)
    program = install(deck.root, source) / "foredeck"
    source.rename(deck.root / "gone")

    env = {**deck.env, "TMPDIR": str(deck.root)}
    result = json.loads(subprocess.check_output([program, "demo", "--json"], cwd=deck.workspace, env=env))["data"]

    assert (result["outcome"], result["files_changed"]) == ("completed", ["auth.py"])
    assert "Both tests pass" in result["text"]
