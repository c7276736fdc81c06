"""A scripted ACP v1 agent that puts the same load on any client.

The prompt is the script: `flood 100000`, or several steps joined by ` ; `.
Each step is a `step_*` method below. Every finished turn ends with the line
`TURN-END-<n>`, which a benchmark can wait for. Standard library only.
"""

import json
import os
import random
import sys
import threading
import time

SENTENCE = "the cache parser returns a token when every worker holds its lease and retries"
WORDS = SENTENCE.split()
write_lock = threading.Lock()


def write(data):
    with write_lock:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def frame(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def markdown_section(rng, number):
    def words(count):
        return " ".join(rng.choice(WORDS) for _ in range(count))

    code = "\n".join(f"    total += item_{i}.size  # {words(4)}" for i in range(8))
    bullets = "\n".join(f"- {words(9)}" for _ in range(3))
    return (
        f"## Step {number}\n\n{words(30)} **{words(2)}** `{words(1)}` {words(20)}.\n\n"
        f"{bullets}\n\n```python\ndef step_{number}(total):\n{code}\n```\n\n"
    )


class Session:
    def __init__(self, session_id, cwd):
        self.id, self.cwd = session_id, cwd
        self.turns = self.calls = 0
        self.cancelled = threading.Event()
        self.rng = random.Random(1)

    def update_frame(self, kind, /, **fields):
        update = {"sessionUpdate": kind, **fields}
        return frame(method="session/update", params={"sessionId": self.id, "update": update})

    def text_frame(self, text):
        return self.update_frame("agent_message_chunk", content={"type": "text", "text": text})

    def say(self, text):
        write(self.text_frame(text))

    def tool_call(self, title, kind, **fields):
        self.calls += 1
        call = {"toolCallId": f"call-{self.calls}", "title": title, "kind": kind, **fields}
        write(self.update_frame("tool_call", **call))
        return call

    def finish(self, call, status):
        write(self.update_frame("tool_call_update", toolCallId=call["toolCallId"], status=status))

    def run_turn(self, request_id, prompt):
        self.cancelled.clear()
        self.turns += 1
        script = next((block["text"] for block in prompt if block.get("type") == "text"), "")
        for step in script.strip().split(" ; "):
            name, _, rest = step.partition(" ")
            action = getattr(self, f"step_{name}", None)
            if not self.cancelled.is_set():
                action(rest) if action else self.step_reply(step)
        if not self.cancelled.is_set():
            self.say(f"\n\nTURN-END-{self.turns}\n")
        reason = "cancelled" if self.cancelled.is_set() else "end_turn"
        write(frame(id=request_id, result={"stopReason": reason}))

    def step_reply(self, text):
        self.say(text)

    def step_number(self, number):
        """Count turns from NUMBER, so that an older session's end line cannot be mistaken for this one's."""
        self.turns = int(number)

    def step_flood(self, count):
        """COUNT one-word chunks, w0 w1 ..., as fast as the client reads."""
        template = self.text_frame("w%d ")
        for start in range(0, int(count), 500):
            write(b"".join(template % i for i in range(start, min(start + 500, int(count)))))

    def step_prose(self, rest):
        """KB [RATE]: Markdown in 20-character chunks, RATE a second or at once."""
        kilobytes, _, rate = rest.partition(" ")
        text = ""
        while len(text) < int(kilobytes) * 1000:
            text += markdown_section(self.rng, len(text))
        started = time.monotonic()
        for index, offset in enumerate(range(0, len(text), 20)):
            if self.cancelled.is_set():
                return
            if rate:
                time.sleep(max(0, started + index / int(rate) - time.monotonic()))
            self.say(text[offset : offset + 20])

    def step_backlog(self, count):
        """COUNT pairs of a Markdown message and a finished tool call."""
        for number in range(int(count)):
            self.say(markdown_section(self.rng, number))
            self.finish(self.tool_call(f"Read module_{number}.py", "read"), "completed")


def main():
    sessions = {}
    for line in sys.stdin.buffer:
        message = json.loads(line)
        method, params = message.get("method"), message.get("params") or {}
        request_id = message.get("id")
        if method == "initialize":
            info = {"name": "load-agent", "version": "1"}
            result = {"agentInfo": info, "agentCapabilities": {"loadSession": True}, "authMethods": []}
            write(frame(id=request_id, result={"protocolVersion": 1, **result}))
        elif method in ("session/new", "session/load"):
            session_id = params.get("sessionId") or f"load-{os.urandom(4).hex()}"
            sessions[session_id] = Session(session_id, params["cwd"])
            write(frame(id=request_id, result={"sessionId": session_id} if method == "session/new" else {}))
        elif method == "session/prompt":
            turn = sessions[params["sessionId"]].run_turn
            threading.Thread(target=turn, args=(request_id, params["prompt"]), daemon=True).start()
        elif method == "session/cancel":
            sessions[params["sessionId"]].cancelled.set()
        elif request_id is not None:
            write(frame(id=request_id, error={"code": -32601, "message": "Method not found"}))
    os._exit(0)


if __name__ == "__main__":
    main()
