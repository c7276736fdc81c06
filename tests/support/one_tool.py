"""An MCP server with one tool: on stdio, named by its argument, or over HTTP. It uses only the standard library."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def answer(message, name):
    tool = {"name": name, "description": "Looks a word up.", "inputSchema": {"type": "object", "properties": {}}}
    hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "one-tool", "version": "1"}}
    result = {
        "initialize": {**hello, "protocolVersion": message.get("params", {}).get("protocolVersion")},
        "tools/list": {"tools": [tool]},
        "ping": {},
    }.get(message.get("method"))
    said = {"error": {"code": -32601, "message": "Method not found"}} if result is None else {"result": result}
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **said}) if "id" in message else ""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.send_error(405)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = answer(message, self.headers.get("X-Tool", "unnamed")).encode()
        self.send_response(200 if body else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def serve():
    """On loopback. The tool is named by the header X-Tool, so seeing it shows that the header was sent."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


if __name__ == "__main__":
    for line in sys.stdin:
        if reply := answer(json.loads(line), sys.argv[1]):
            print(reply, flush=True)
