from support.deck import eventually, puppet
from support.scenes import tour


@tour(
    *("accounts", "review"),
    *("turns", "sessions", "changes", "history", "proposals", "terminals", "forwards", "files", "trust", "watch"),
    *("runtimes", "context", "settings", "daemon", "discovery", "front_ends"),
    skips=("events follow",),
)
async def a_days_work(check, cli, deck, **_):
    deck.start_repository()
    agent = puppet()

    async def has_echoed():
        return "x" in (await cli("terminal", "output", 1)).stdout

    script = [
        ("run", "hello", "--agent", agent),
        ("session create", "--agent", agent, "--name", "one"),
        ("session use", "one"),
        ("session prompt", "plan a,b ; cost 1 ; say Done."),
        ("passthrough command", "compact"),
        ("passthrough skill", "review"),
        *((path,) for path in ("session mode", "session model", "session config-option", "session policy")),
        *((path,) for path in ("command list", "skill list", "session authenticate", "session remote-sessions")),
        ("session prompt", "shell true ; edit a.txt text ; choose A,B ; shell false ; gate never", "--no-wait"),
        ("session prompt", "later", "--no-wait"),
        *((path,) for path in ("proposal list", "state show", "session list", "session show")),
        ("proposal show", 1),
        ("proposal approve", 1, "--always"),
        ("proposal edit", 2, "--content", "mine"),
        ("session cancel-turn", "--all"),
        ("proposal rules add", "deny", "--command", "rm *"),
        *(("session search", "done"), ("session export",), ("session hand-off", "--preview")),
        *(("file upload", __file__, "b.txt"), ("workspace mkdir", "new"), ("workspace browse",), ("workspace trust",)),
        *(("code read", "b.txt"), ("code search", "mine"), ("code list",)),
        *(("terminal create", "cat"), ("terminal input", 1, "x"), ("terminal resize", 1, "--rows", 5, "--cols", 9)),
        *(("terminal list",), ("terminal output", 1), ("terminal close", 1)),
        *(("port-forward create", "--remote-port", 3000), ("port-forward list",)),  # Nothing connects to it.
        ("session rename", "two"),
        ("context use", "--agent", "demo"),
        ("settings set", "theme", "light"),
        ("settings unset", "theme"),
        ("completion", "zsh"),
        ("capabilities", "run"),
        *(
            (path,)
            for path in ("proposal rules list", "runtime list", "doctor", "status", "context show", "settings list")
        ),
        *((path,) for path in ("help", "capabilities", "paths", "daemon status", "session restart", "session stop")),
        ("session delete", "--yes"),
        ("session create", "--agent", agent, "--worktree", "--approve", "edits"),
        ("session prompt", "edit c.txt text"),
        ("session review", "c.txt:1:Why?"),
        *((f"session {verb}",) for verb in ("changes", "undo", "redo", "merge")),
    ]
    for path, *words in script:
        if path == "terminal output":
            await eventually(has_echoed)
        if path.startswith("proposal") and "rules" not in path:
            await check("session wait", "--until", "proposal")
        await check(path, *words)
