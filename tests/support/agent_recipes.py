"""Point each agent at the fake model. Permission settings stay as the agent ships them."""

import json
from collections.abc import Callable
from dataclasses import dataclass

KEY = "dummy-key"


@dataclass
class Recipe:
    env: dict
    files: dict  # relative to HOME
    write: Callable  # (path, content) -> model reply
    edit: Callable  # (path, old, new) -> model reply
    read: Callable  # (path) -> model reply
    shell: Callable  # (command) -> model reply


def call(tool, **args):
    return {"tool": tool, "args": args}


def claude(url):
    return Recipe(
        {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {},
        write=lambda path, content: call("Write", file_path=path, content=content),
        edit=lambda path, old, new: call("Edit", file_path=path, old_string=old, new_string=new),
        read=lambda path: call("Read", file_path=path),
        shell=lambda command: call("Bash", command=command, description="Run a command"),
    )


def codex(url):
    def patch(*lines):
        return {"tool": "apply_patch", "input": "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])}

    config = f"""\
model = "gpt-5.5"
model_provider = "fake"

[model_providers.fake]
name = "fake"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "FAKE_API_KEY"
"""
    return Recipe(
        {"FAKE_API_KEY": KEY},
        {".codex/config.toml": config},
        write=lambda path, content: patch(f"*** Add File: {path}", *("+" + line for line in content.splitlines())),
        edit=lambda path, old, new: patch(f"*** Update File: {path}", "@@", "-" + old, "+" + new),
        read=lambda path: call("exec_command", cmd=f"cat {path}"),
        shell=lambda command: call(
            "exec_command", cmd=command, sandbox_permissions="require_escalated", justification="Run a command"
        ),
    )


def opencode(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": url + "/v1", "apiKey": KEY},
        "models": {"fake-model": {"limit": {"context": 200000, "output": 8000}}},
    }
    config = {"model": "fake/fake-model", "enabled_providers": ["fake"], "provider": {"fake": provider}}
    return Recipe(
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"},
        {".config/opencode/opencode.json": json.dumps(config)},
        write=lambda path, content: call("write", filePath=path, content=content),
        edit=lambda path, old, new: call("edit", filePath=path, oldString=old, newString=new),
        read=lambda path: call("read", filePath=path),
        shell=lambda command: call("bash", command=command),
    )


def gemini(url):
    settings = {
        "model": {"name": "gemini-2.5-pro"},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return Recipe(
        {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY},
        {".gemini/settings.json": json.dumps(settings)},
        write=lambda path, content: call("write_file", file_path=path, content=content),
        edit=lambda path, old, new: call("replace", file_path=path, old_string=old, new_string=new, instruction="Edit"),
        read=lambda path: call("read_file", file_path=path),
        shell=lambda command: call("run_shell_command", command=command),
    )


def qwen(url):
    settings = {
        "security": {"auth": {"selectedType": "openai"}},
        "privacy": {"usageStatisticsEnabled": False},
        "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        "ui": {"enableFollowupSuggestions": False},
    }
    return Recipe(
        {"OPENAI_BASE_URL": url + "/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "fake-model"},
        {".qwen/settings.json": json.dumps(settings)},
        write=lambda path, content: call("write_file", file_path=path, content=content),
        edit=lambda path, old, new: call("edit", file_path=path, old_string=old, new_string=new),
        read=lambda path: call("read_file", file_path=path),
        shell=lambda command: call("run_shell_command", command=command, is_background=False),
    )


RECIPES = {recipe.__name__: recipe for recipe in (claude, codex, opencode, gemini, qwen)}
