"""What stays behind when a skill or a server is passed on."""

import os
import re
import shlex

from ..errors import Code, ForedeckError
from ..library.skills import File, Skill
from ..model.library import McpServer
from ..model.server_secrets import HIDDEN, shown_args, shown_url
from ..redaction import scrub

VARIABLE = re.compile(r"\$\{?[A-Za-z_]\w*\}?|\{env:\w+\}")
_ONLY_A_VARIABLE = re.compile(r"(?:Bearer )?(?:\$\{[A-Z_][A-Z0-9_]*\}|\$[A-Z_]+|\{env:\w+\})")
_PRIVATE_FILE = re.compile(r"\.env(?:\.(?!example|sample|template).*)?|\.netrc|id_(?:rsa|ecdsa|ed25519)")


def server_to_share(server: McpServer) -> McpServer:
    """No one can tell which values are secret, so all go, but for one that only names a variable."""
    env, headers = (
        {name: value if _ONLY_A_VARIABLE.fullmatch(value) else "" for name, value in named.items()}
        for named in (server.env, server.headers)
    )
    args, url = [scrub(arg) for arg in shown_args(server.args)], scrub(shown_url(server.url))
    return without_extras(server).model_copy(update={"env": env, "headers": headers, "args": args, "url": url})


def without_extras(server: McpServer) -> McpServer:
    """Numbers, such as a timeout, stay. Other keys of a runtime's own can hold a secret, a command or a permission."""
    numbers = {key: value for key, value in server.extra.items() if type(value) in (int, float)}
    return server.model_copy(update={"extra": numbers})


def blanks(server: McpServer) -> list[str]:
    named = [f"env {name}" for name, value in server.env.items() if not value]
    named += [f"header {name}" for name, value in server.headers.items() if not value]
    return named + [f"the {HIDDEN} in its {part}" for part in masked_parts(server)]


def masked_parts(server: McpServer) -> list[str]:
    return [part for part, text in (("args", " ".join(server.args)), ("url", server.url)) if HIDDEN in text]


def skill_to_share(skill: Skill) -> tuple[Skill, list[str]]:
    """With what was taken out of it."""
    files, taken = dict[str, File](), list[str]()
    for name, file in skill.files.items():
        if _PRIVATE_FILE.fullmatch(os.path.basename(name)):
            taken.append(f"the file {name}")
            continue
        masked = scrub(file.content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        files[name] = file._replace(content=masked)
        taken += [f"a secret in {name}"] * (masked != file.content)
    return Skill(files), taken


def runtime_to_share(runtime: str) -> str:
    """It may be a command line."""
    try:
        masked = shown_args(words := shlex.split(runtime))
    except ValueError:
        raise ForedeckError(Code.VALIDATION, "A quote in one of its runtimes is not closed.", field="agent") from None
    return runtime if masked == words else shlex.join(masked)
