"""A provider on loopback that speaks one protocol, and notes what it is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "sk-marker-provider-key-1"
MODELS = ["alpha", "beta", "gamma"]
_KEY_HEADERS = {"openai": "Authorization", "anthropic": "x-api-key", "gemini": "x-goog-api-key"}


class ProviderApi:
    """`answer` may be replaced: it gives a status, a body and any headers for a request."""

    def __init__(self, protocol="openai", key=KEY, root="/v1"):
        self.protocol, self.key, self.root, self.requests = protocol, key, root, []
        self.closed = threading.Event()
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                api.requests.append(self)
                self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
                status, body, *headers = api.answer(self)
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for header in [("Content-Length", str(len(content))), *headers]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def saw(self, text):
        return any(text in f"{request.path} {request.headers}" for request in self.requests)

    def answer(self, request):
        address = urlsplit(request.path)
        found = getattr(self, f"_{self.protocol}")(address.path, dict(parse_qsl(address.query)), request)
        given = (request.headers[_KEY_HEADERS[self.protocol]] or "").removeprefix("Bearer ")
        if found and self.key and given != self.key:
            if self.protocol == "gemini":
                return 400, {"error": {"message": f"{given} is bad", "details": [{"reason": "API_KEY_INVALID"}]}}
            return 401, {"error": {"message": f"{given} is bad"}}
        return (200, found) if found else (404, {"error": "raw answer"})

    def _openai(self, path, query, request):
        if path == f"{self.root}/models":
            return {"object": "list", "data": [{"id": name, "object": "model"} for name in MODELS]}
        if path == f"{self.root}/chat/completions" and request.body["model"] in MODELS and request.body["messages"]:
            return {"choices": [{"message": {"role": "assistant", "content": "OK"}}]}
        return None

    def _anthropic(self, path, query, request):
        if request.headers["anthropic-version"] != "2023-06-01":
            return None
        if path == "/v1/models":
            rest = MODELS[MODELS.index(query["after_id"]) + 1 :] if "after_id" in query else MODELS
            data = [{"type": "model", "id": name, "display_name": name.title()} for name in rest[:2]]
            return {"data": data, "has_more": len(rest) > 2, "last_id": data[-1]["id"]}
        if path == "/v1/messages" and request.body["model"] in MODELS and request.body["max_tokens"]:
            return {"type": "message", "content": [{"type": "text", "text": "OK"}]}
        return None

    def _gemini(self, path, query, request):
        if path == "/v1beta/models":
            start = int(query.get("pageToken", 0))
            models = [{"name": f"models/{name}", "displayName": name.title()} for name in MODELS[start : start + 2]]
            return {"models": models} | ({} if start else {"nextPageToken": "2"})
        if path in [f"/v1beta/models/{name}:generateContent" for name in MODELS] and request.body["contents"]:
            return {"candidates": [{"content": {"parts": [{"text": "OK"}]}}]}
        return None
