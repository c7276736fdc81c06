"""An MCP server on stdio whose one tool is named by its argument. It uses only the standard library."""

import json
import sys

TOOL = {"name": sys.argv[1], "description": "Looks a word up.", "inputSchema": {"type": "object", "properties": {}}}

for line in sys.stdin:
    message = json.loads(line)
    version = message.get("params", {}).get("protocolVersion")
    result = {
        "initialize": {
            "protocolVersion": version,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "one-tool", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "ping": {},
    }.get(message.get("method"))
    answer = {"error": {"code": -32601, "message": "Method not found"}} if result is None else {"result": result}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
