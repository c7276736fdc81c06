"""A scripted model endpoint on 127.0.0.1 (standard library only).

Speaks OpenAI chat completions, OpenAI responses, Anthropic messages and Gemini
generateContent. A script maps a step name to a list of replies:

    {"hello": [{"text": "Hi."}],
     "write": [{"tool": "write", "args": {...}}, {"text": "Done."}]}

A prompt selects a step by containing ``[[step:NAME]]``. The reply used is the
Nth, where N is the number of tool results after that prompt, so the server
needs no per-session state and survives retries, restarts and side requests.
A request that offers no tools (title generation and the like) gets a fixed text.

Reply keys: text, thought, tool + args, tool + input (free-form tool, responses
API only), namespace (of the tool, likewise), repeat + delay (stream the
text slowly), status (HTTP error).
"""

import itertools
import json
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARKER = re.compile(r"\[\[step:([\w-]+)\]\]")
SIDE_REPLY = {"text": "Side reply"}


def conversation(api, body):
    """Yield ("user", text) and ("result", text) in conversation order."""
    items = body.get({"responses": "input", "gemini": "contents"}.get(api, "messages")) or []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        if item.get("role") == "tool" or str(item.get("type")).endswith("_call_output"):
            yield "result", json.dumps(item)
        elif item.get("role") == "user":
            parts = item.get("content") or item.get("parts") or []
            for part in [{"text": parts}] if isinstance(parts, str) else parts:
                is_result = part.get("type") == "tool_result" or "functionResponse" in part
                yield "result" if is_result else "user", json.dumps(part)


def choose(script, api, body):
    """Return (step name, reply) for one request."""
    step, results = None, 0
    for kind, text in conversation(api, body):
        if kind == "result":
            results += 1
        elif names := MARKER.findall(text):
            step, results = names[-1], 0
    embedded = "additional_tools" in {i.get("type") for i in body.get("input", []) if isinstance(i, dict)}
    if step not in script or not (body.get("tools") or embedded):
        return None, SIDE_REPLY
    replies = script[step]
    return step, replies[results] if results < len(replies) else {"text": "Done."}


def pieces(reply):
    """Yield the reply's text in stream-sized pieces."""
    text = reply.get("text", "")
    if "repeat" in reply:
        for n in range(reply["repeat"]):
            yield f"{text}{n} "
            time.sleep(reply.get("delay", 0))
    elif text:
        yield from filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


def chat_call(reply):
    function = {"name": reply["tool"], "arguments": json.dumps(reply["args"])}
    return {"index": 0, "id": new_id("call"), "type": "function", "function": function}


CHAT_USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


def chat_stream(reply, model):
    head = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": model}

    def chunk(delta, finish=None, **extra):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **extra}

    yield chunk({"role": "assistant", "content": ""})
    if "thought" in reply:
        yield chunk({"reasoning_content": reply["thought"]})
    for piece in pieces(reply):
        yield chunk({"content": piece})
    if "tool" in reply:
        yield chunk({"tool_calls": [chat_call(reply)]})
    yield chunk({}, "tool_calls" if "tool" in reply else "stop", usage=CHAT_USAGE)
    yield "[DONE]"


def chat_whole(reply, model):
    message = {"role": "assistant", "content": "".join(pieces(reply))}
    if "tool" in reply:
        message["tool_calls"] = [chat_call(reply)]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool" in reply else "stop"}
    return {
        "id": new_id("chat"),
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice],
        "usage": CHAT_USAGE,
    }


def responses_stream(reply, model):
    head = {"id": new_id("resp"), "object": "response", "created_at": 1, "model": model}
    output = []

    def event(kind, **fields):
        return {"type": f"response.{kind}", "output_index": len(output), **fields}

    yield {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}
    if "thought" in reply:
        item = {"type": "reasoning", "id": new_id("rs"), "summary": []}
        yield event("output_item.added", item=item)
        yield event("reasoning_summary_text.delta", item_id=item["id"], summary_index=0, delta=reply["thought"])
        item = {**item, "summary": [{"type": "summary_text", "text": reply["thought"]}]}
        yield event("output_item.done", item=item)
        output.append(item)
    if "text" in reply:
        item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": []}
        yield event("output_item.added", item=item)
        text = ""
        for piece in pieces(reply):
            text += piece
            yield event("output_text.delta", item_id=item["id"], content_index=0, delta=piece)
        item = {**item, "content": [{"type": "output_text", "text": text, "annotations": []}]}
        yield event("output_item.done", item=item)
        output.append(item)
    if "tool" in reply:
        item = {"id": new_id("fc"), "call_id": new_id("call"), "name": reply["tool"]}
        item.update({"namespace": reply["namespace"]} if "namespace" in reply else {})
        if "input" in reply:
            item.update(type="custom_tool_call", input=reply["input"])
        else:
            item.update(type="function_call", arguments=json.dumps(reply["args"]))
        yield event("output_item.added", item=item)
        yield event("output_item.done", item=item)
        output.append(item)
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.completed", "response": {**head, "status": "completed", "output": output, "usage": usage}}


def anthropic_whole(reply, model):
    content = [{"type": "text", "text": "".join(pieces(reply))}] if "text" in reply else []
    if "tool" in reply:
        content.append({"type": "tool_use", "id": new_id("toolu"), "name": reply["tool"], "input": reply["args"]})
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if "tool" in reply else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def anthropic_stream(reply, model):
    counter = itertools.count()

    def block(start, deltas):
        index = next(counter)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    yield {"type": "message_start", "message": {**anthropic_whole({}, model), "stop_reason": None}}
    if "thought" in reply:
        yield from block(
            {"type": "thinking", "thinking": "", "signature": ""},
            [
                {"type": "thinking_delta", "thinking": reply["thought"]},
                {"type": "signature_delta", "signature": "ZmFrZQ=="},
            ],
        )
    if "text" in reply:
        yield from block({"type": "text", "text": ""}, ({"type": "text_delta", "text": p} for p in pieces(reply)))
    if "tool" in reply:
        yield from block(
            {"type": "tool_use", "id": new_id("toolu"), "name": reply["tool"], "input": {}},
            [{"type": "input_json_delta", "partial_json": json.dumps(reply["args"])}],
        )
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": 10},
        "delta": {"stop_reason": "tool_use" if "tool" in reply else "end_turn", "stop_sequence": None},
    }
    yield {"type": "message_stop"}


def gemini_chunk(parts, last=False):
    chunk = {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}}]}
    if last:
        chunk["candidates"][0]["finishReason"] = "STOP"
        chunk["usageMetadata"] = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return chunk


def gemini_stream(reply, model):
    if "thought" in reply:
        yield gemini_chunk([{"text": reply["thought"], "thought": True}])
    for piece in pieces(reply):
        yield gemini_chunk([{"text": piece}])
    last = {"functionCall": {"name": reply["tool"], "args": reply["args"]}} if "tool" in reply else {"text": ""}
    yield gemini_chunk([last], last=True)


def gemini_whole(reply, model):
    return gemini_chunk([{"text": "".join(pieces(reply))}], last=True)


def responses_whole(reply, model):
    return list(responses_stream(reply, model))[-1]["response"]


APIS = {  # name: (path pattern, streaming form, non-streaming form)
    "chat": (r"/chat/completions$", chat_stream, chat_whole),
    "responses": (r"/responses$", responses_stream, responses_whole),
    "anthropic": (r"/messages$", anthropic_stream, anthropic_whole),
    "gemini": (r":(streamG|g)enerateContent$", gemini_stream, gemini_whole),
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def send_json(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.server.record({"method": self.command, "path": self.path})
        self.send_json(404, {"error": {"message": "not scripted"}})

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.split("?")[0]
        api = next((name for name, (pattern, *_) in APIS.items() if re.search(pattern, path)), None)
        step, reply = choose(self.server.script, api, body) if api else (None, None)
        self.server.record(
            {"method": "POST", "path": self.path, "step": step, "body": body, "headers": dict(self.headers)}
        )
        try:
            if path.endswith(("count_tokens", ":countTokens")):
                self.send_json(200, {"input_tokens": 100, "totalTokens": 100})
            elif api is None:
                self.send_json(404, {"error": {"message": "not scripted"}})
            elif "status" in reply:
                error = {"type": "invalid_request_error", "code": reply["status"], "message": "scripted failure"}
                self.send_json(reply["status"], {"type": "error", "error": error})
            elif body.get("stream") or "streamGenerate" in path:
                self.send_stream(APIS[api][1](reply, body.get("model", "fake")))
            else:
                self.send_json(200, APIS[api][2](reply, body.get("model", "fake")))
        except ConnectionError:
            self.server.record({"method": "HANGUP", "path": self.path, "step": step})

    def send_stream(self, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        for event in events:
            if isinstance(event, str):
                frame = f"data: {event}\n\n"
            else:
                name = f"event: {event['type']}\n" if "type" in event else ""
                frame = f"{name}data: {json.dumps(event)}\n\n"
            self.wfile.write(frame.encode())


class FakeModel(ThreadingHTTPServer):
    """Serve `script`; keep every request in `.requests`."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests = script, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def record(self, entry):
        self.requests.append(entry)

    def start(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self
