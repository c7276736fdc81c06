"""An ACP agent that does what its prompt says, faults included. It uses only the standard library.

A prompt is steps joined by ` ; `. Each step is a `do_*` method below, and anything else is said back.
Arguments on the command line are traits, such as `no-resume`; see the uses of TRAITS.
Every message that it receives is appended to the file $PUPPET_LOG.
"""

import json
import os
import queue
import subprocess
import sys
import threading
import time

TRAITS = dict(trait.partition("=")[::2] for trait in sys.argv[1:])
OPTIONS = [
    {"optionId": "always", "name": "Always", "kind": "allow_always"},
    {"optionId": "no", "name": "No", "kind": "reject_once"},
    {"optionId": "yes", "name": "Yes", "kind": "allow_once"},
]
LOGIN_METHODS = [
    {"id": "browser", "name": "In a browser"},
    {"id": "device", "name": "With a device code"},
    {"id": "console", "name": "In the terminal", "type": "terminal", "args": ["log-in"], "env": {"PUPPET_CODE": "1"}},
]
LOGIN_FILE = os.path.expanduser("~/puppet-login")

writing = threading.Lock()
replies = {}


class Failure(Exception):
    """Its arguments are a JSON-RPC code and a message."""


def write(data):
    with writing:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def request(method, **params):
    """Sends at once, and returns a function that waits for the reply."""
    replies[request_id := os.urandom(4).hex()] = queue.Queue()
    write(line(id=request_id, method=method, params=params))
    return replies[request_id].get


class Session:
    def __init__(self, session_id, cwd):
        self.id, self.cwd = session_id, cwd
        self.values = {"model": "small", "mode": "auto", "effort": "low", "fast": False}
        self.cancelled = threading.Event()
        self.calls = 0
        self.reply = {}
        self.afterwards = []

    def state(self):
        offered = {"model": ["small", "large"], "mode": ["auto", "default", "plan"], "effort": ["low", "high"]}
        if "older-options" in TRAITS:
            modes = [{"id": mode, "name": mode} for mode in offered["mode"]]
            models = [{"modelId": model, "name": model} for model in offered["model"]]
            return {
                "modes": {"currentModeId": self.values["mode"], "availableModes": modes},
                "models": {"currentModelId": self.values["model"], "availableModels": models},
            }
        options = [{"id": "fast", "name": "Fast", "type": "boolean", "currentValue": self.values["fast"]}]
        for name, values in offered.items():
            choices = [{"value": value, "name": value.title()} for value in values]
            option = {"id": name, "name": name.title(), "category": name, "type": "select", "options": choices}
            options.append({**option, "currentValue": self.values[name]})
        return {"configOptions": options}

    def update_line(self, kind, /, **fields):
        return line(method="session/update", params={"sessionId": self.id, "update": {"sessionUpdate": kind, **fields}})

    def update(self, kind, /, **fields):
        write(self.update_line(kind, **fields))

    def ask(self, method, **params):
        return request(method, sessionId=self.id, **params)

    def tool(self, title, kind, **fields):
        self.calls += 1
        self.update("tool_call", toolCallId=f"call-{self.calls}", title=title, kind=kind, **fields)
        return {"toolCallId": f"call-{self.calls}"}

    def allowed(self, call):
        outcome = self.ask("session/request_permission", toolCall=call, options=OPTIONS)()["result"]["outcome"]
        self.do_say(f"answer={outcome.get('optionId') or outcome['outcome']}\n\n")
        return outcome.get("optionId") in ("yes", "always")

    def report(self, what, reply):
        self.do_say(f"{what}={json.dumps(reply.get('result', reply.get('error')), ensure_ascii=False)}\n\n")

    def prompt(self, blocks):
        self.reply, self.afterwards = {"stopReason": "end_turn"}, []
        is_set_up = blocks[0]["text"].startswith("<agent-setup>")
        for step in blocks[is_set_up]["text"].split(" ; "):
            if not self.cancelled.is_set():
                self.step(step)
        return {"stopReason": "cancelled"} if self.cancelled.is_set() else self.reply

    def step(self, step):
        name, _, rest = step.partition(" ")
        action = getattr(self, f"do_{name}", None)
        action(rest) if action else self.do_say(step)

    # Talking

    def do_say(self, text):
        self.update("agent_message_chunk", content={"type": "text", "text": text})

    def do_think(self, text):
        self.update("agent_thought_chunk", content={"type": "text", "text": text})

    def do_flood(self, count):
        """COUNT chunks: w0 w1 ..."""
        template = self.update_line("agent_message_chunk", content={"type": "text", "text": "w%d "})
        for start in range(0, int(count), 500):
            write(b"".join(template % number for number in range(start, min(start + 500, int(count)))))

    def do_drip(self, rest):
        """COUNT SECONDS: the same, with a pause after each."""
        count, seconds = rest.split()
        for number in range(int(count)):
            self.do_say(f"w{number} ")
            if self.cancelled.wait(float(seconds)):
                return

    def do_backlog(self, count):
        """COUNT pairs of a message and a finished tool call."""
        for number in range(int(count)):
            self.do_say(f"## Step {number}\n\nSome **Markdown** with `code`.\n")
            self.tool(f"Read module_{number}.py", "read", status="completed")

    def do_plan(self, steps):
        """DONE,DOING,REST..."""
        statuses = ["completed", "in_progress"] + ["pending"] * 99
        entries = zip(steps.split(","), statuses, strict=False)
        self.update("plan", entries=[{"content": c, "status": s, "priority": "low"} for c, s in entries])

    def do_cost(self, amount):
        self.update("usage_update", used=410, size=1000, cost={"amount": float(amount), "currency": "USD"})

    def do_env(self, name):
        self.do_say(f"{name}={os.environ.get(name)}\n\n")

    def do_values(self, _):
        self.do_say(json.dumps(self.values))

    # Anything at all

    def do_update(self, fields):
        write(line(method="session/update", params={"sessionId": self.id, "update": json.loads(fields)}))

    def do_notify(self, rest):
        """METHOD JSON"""
        method, _, params = rest.partition(" ")
        write(line(method=method, params=json.loads(params)))

    def do_ask(self, rest):
        """METHOD JSON: says `reply=JSON`."""
        method, _, params = rest.partition(" ")
        self.report("reply", self.ask(method, **json.loads(params or "{}"))())

    def do_print(self, escaped):
        write(escaped.encode().decode("unicode_escape").encode("latin-1") + b"\n")

    def do_end(self, reply):
        self.reply = json.loads(reply)

    def do_afterwards(self, step):
        """Do the step once the turn has ended."""
        self.afterwards.append(step)

    # Tools

    def do_edit(self, rest):
        """PATH TEXT: ask, then write through the client."""
        name, _, text = rest.partition(" ")
        path = os.path.join(self.cwd, name)
        old = open(path).read() if os.path.exists(path) else None  # noqa: SIM115
        diff = {"type": "diff", "path": path, "oldText": old, "newText": text + "\n"}
        call = self.tool(f"Edit {name}", "edit", content=[diff], locations=[{"path": path}])
        if allowed := self.allowed(call):
            self.do_write(rest)
        self.update("tool_call_update", **call, status="completed" if allowed else "failed")

    def do_write(self, rest):
        """PATH TEXT: write through the client without asking first."""
        name, _, text = rest.partition(" ")
        self.report("write", self.ask("fs/write_text_file", path=os.path.join(self.cwd, name), content=text + "\n")())

    def do_read(self, name):
        self.report("read", self.ask("fs/read_text_file", path=os.path.join(self.cwd, name))())

    def do_shell(self, command):
        """Ask, then run it in the client's terminal."""
        call = self.tool(command, "execute", rawInput={"command": command})
        if allowed := self.allowed(call):
            self.do_terminal(json.dumps({"command": "sh", "args": ["-c", command]}), call)
        self.update("tool_call_update", **call, status="completed" if allowed else "failed")

    def do_terminal(self, params, call=None):
        """JSON for terminal/create, without asking first."""
        created = self.ask("terminal/create", **json.loads(params))()
        if terminal := created.get("result"):
            if call:
                self.update("tool_call_update", **call, content=[{"type": "terminal", **terminal}])
            self.ask("terminal/wait_for_exit", **terminal)()
            created = self.ask("terminal/output", **terminal)()
            self.ask("terminal/release", **terminal)()
        self.report("terminal", created)

    def do_own(self, command):
        """Run a command itself, as a child of the agent."""
        done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.do_say(f"exit={done.returncode}\n{done.stdout}{done.stderr}\n")

    def do_three(self, _):
        """Three requests at once, two of them for one tool call."""
        first, second = (self.tool(name, "execute", rawInput={"command": name}) for name in ("one", "two"))
        asked = [self.ask("session/request_permission", toolCall=c, options=OPTIONS) for c in (first, first, second)]
        self.do_say(",".join(reply()["result"]["outcome"].get("optionId", "cancelled") for reply in asked))

    def do_choose(self, names):
        """A,B,...: a permission request that is really a question."""
        options = [{"optionId": name.lower(), "name": name, "kind": "allow_once"} for name in names.split(",")]
        call = self.tool("Which one?", "other")
        self.report("reply", self.ask("session/request_permission", toolCall=call, options=[*options, OPTIONS[1]])())

    def do_form(self, _):
        properties = {
            "strategy": {"type": "string", "title": "Strategy", "enum": ["careful", "bold"]},
            "retries": {"type": "integer", "title": "Retries", "minimum": 0, "maximum": 5, "default": 1},
            "push": {"type": "boolean", "title": "Push when done"},
            "checks": {"type": "array", "title": "Checks", "items": {"type": "string", "enum": ["lint", "test"]}},
            "note": {"type": "string", "title": "Note"},
        }
        schema = {"type": "object", "properties": properties, "required": ["strategy"]}
        self.report("reply", self.ask("elicitation/create", mode="form", message="How?", requestedSchema=schema)())

    def do_repeat(self, count):
        """COUNT updates that each carry all the output so far."""
        call, output = self.tool("Build", "execute"), ""
        for number in range(int(count)):
            output += f"line {number}\n"
            content = [{"type": "content", "content": {"type": "text", "text": output}}]
            self.update("tool_call_update", **call, status="in_progress", content=content)
        self.update("tool_call_update", **call, status="completed")

    # Waiting and failing

    def do_gate(self, name):
        """Wait until the test makes this file in the workspace, or cancels."""
        while not os.path.exists(os.path.join(self.cwd, name)) and not self.cancelled.wait(0.01):
            pass

    def do_hang(self, _):
        threading.Event().wait()

    def do_deaf(self, _):
        """Wait for a cancel, then go on as if there had been none."""
        self.cancelled.wait()
        self.cancelled.clear()

    def do_fail(self, rest):
        """CODE MESSAGE"""
        code, _, message = rest.partition(" ")
        raise Failure(int(code), message)

    def do_crash(self, _):
        print("a warning\nout of tokens", file=sys.stderr, flush=True)
        os._exit(3)

    def do_big(self, megabytes):
        content = [{"type": "content", "content": {"type": "text", "text": "x" * int(megabytes) * 10**6}}]
        self.tool("Read a large file", "read", status="completed", content=content)

    def do_stderr(self, megabytes):
        sys.stderr.write(("log " * 249 + "end\n") * int(megabytes) * 1000)


class Agent:
    def __init__(self):
        self.sessions = {}

    def initialize(self, **_):
        offered = {name: {} for name in ("resume", "fork", "list", "delete", "title") if "only-load" not in TRAITS}
        offered |= {"systemPrompt": {}} if "system-prompt" in TRAITS else {}
        capabilities = {"loadSession": True, "sessionCapabilities": offered, "auth": {"logout": {}}}
        capabilities |= {"mcpCapabilities": {"http": True}} if "http-servers" in TRAITS else {}
        capabilities |= {"mcpCapabilities": {"http": True, "sse": True}} if "all-servers" in TRAITS else {}
        rich = {"promptCapabilities": {"image": True, "embeddedContext": True}}
        return {
            "protocolVersion": 1,
            "agentInfo": {"name": TRAITS.get("name", "puppet"), "version": "1"},
            "agentCapabilities": {} if "no-resume" in TRAITS else capabilities | rich,
            "authMethods": LOGIN_METHODS,
            "_meta": {"steering": {"supported": "steering" in TRAITS}},
        }

    def authenticate(self, methodId):
        if methodId == "device":
            page = {"mode": "url", "url": "http://localhost/device", "elicitationId": "e", "requestId": 1}
            if request("elicitation/create", message="Enter ABCD", **page)()["result"]["action"] != "accept":
                raise Failure(-32000, "Declined")
        open(LOGIN_FILE, "w").close()
        return {}

    def logout(self):
        os.unlink(LOGIN_FILE)
        return {}

    def session_new(self, cwd, sessionId=None, **_):
        if "login" in TRAITS and not os.path.exists(LOGIN_FILE):
            raise Failure(-32000, "Authentication required")
        session = Session(sessionId or f"puppet-{os.urandom(4).hex()}", cwd)
        self.sessions[session.id] = session
        commands = [
            {"name": "compact", "description": "Shorten the context"},
            {"name": "review", "description": "Review"},
        ]
        session.update("available_commands_update", availableCommands=commands, _meta={"availableSkills": ["review"]})
        return {"sessionId": session.id, **session.state()}

    def session_resume(self, **params):
        if "forgetful" in TRAITS:
            raise Failure(-32002, "No such session")
        return self.session_new(**params)

    def session_load(self, **params):
        state = self.session_resume(**params)
        session = self.sessions[params["sessionId"]]
        session.update("user_message_chunk", content={"type": "text", "text": "an old prompt"})
        session.do_say("an old answer")
        return state

    def session_fork(self, cwd, **_):
        return self.session_new(cwd)

    def session_list(self, cwd, cursor=None):
        found = {
            "sessionId": "older" if cursor else "old",
            "cwd": cwd,
            "title": f"An {'older' if cursor else 'old'} talk",
        }
        return {"sessions": [found], "nextCursor": None if cursor else "next"}

    def session_delete(self, **_):
        return {}

    session_set_title = session_delete

    def session_set_config_option(self, sessionId, configId, value, **_):
        if TRAITS.get("stuck") == configId:
            raise Failure(-32603, f"The {configId} is stuck")
        self.sessions[sessionId].values[configId] = value
        return self.sessions[sessionId].state()

    def session_set_mode(self, sessionId, modeId):
        self.session_set_config_option(sessionId, "mode", modeId)
        return {}

    def session_set_model(self, sessionId, modelId):
        self.session_set_config_option(sessionId, "model", modelId)
        return {}

    def session_prompt(self, sessionId, prompt):
        return self.sessions[sessionId].prompt(prompt)

    def _session_steering(self, sessionId, prompt, **_):
        self.sessions[sessionId].do_say(f"steered={prompt[0]['text']}\n\n")
        return {"outcome": "injected"}

    def answer(self, message):
        method = getattr(self, message["method"].replace("/", "_"), None)
        try:
            if not method:
                raise Failure(-32601, "Method not found")
            write(line(id=message["id"], result=method(**message["params"])))
        except Failure as failure:
            write(line(id=message["id"], error={"code": failure.args[0], "message": failure.args[1]}))
        if message["method"] == "session/prompt":
            session = self.sessions[message["params"]["sessionId"]]
            for step in session.afterwards:
                session.step(step)

    def serve(self):
        for text in sys.stdin:
            if log := os.environ.get("PUPPET_LOG"):
                with open(log, "a") as file:
                    file.write(text)
            message = json.loads(text)
            method = message.get("method")
            if method in ("session/cancel", "session/prompt"):
                cancelled = self.sessions[message["params"]["sessionId"]].cancelled
                cancelled.set() if method == "session/cancel" else cancelled.clear()
            if method is None:
                replies.get(message["id"], queue.Queue()).put(message)
            elif "id" in message:
                threading.Thread(target=self.answer, args=(message,), daemon=True).start()
        os._exit(0)


if __name__ == "__main__":
    if "log-in" in TRAITS:
        if input("Password: ") != "sesame" or not os.environ.get("PUPPET_CODE"):
            sys.exit(1)
        open(LOGIN_FILE, "w").close()
    elif "dies" in TRAITS:
        sys.exit("no such profile")
    else:
        while "gated" in TRAITS and not os.path.exists(TRAITS["gated"]):
            time.sleep(0.01)
        Agent().serve()
