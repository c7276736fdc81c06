"""A real MCP server, made with the SDK: on stdio as a program, else on loopback, where it can also ask for OAuth."""

import os
import secrets
import socket
import threading
import time

from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken


def make(**options):
    server = MCPServer("sums", version="1.2", log_level=None, **options)

    @server.tool()
    def add(a: int, b: int) -> int:
        """Add two numbers.

        More than a list would show.
        """
        return a + b

    @server.tool(description=f"Tell what it was given: {os.environ.get('SUMS_TOKEN', 'nothing')}.")
    def tell() -> str:
        return ""

    return server


class Authority:
    """An authorization server that says yes at once. A refresh token works once."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.lifetime, self.denies, self.issued = 3600, False, []

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        if self.denies:
            raise provider.AuthorizeError("access_denied")
        fields = params.model_dump(exclude={"state"}) | {"scopes": params.scopes or []}
        code = secrets.token_hex(16)
        self.codes[code] = provider.AuthorizationCode(
            code=code, client_id=client.client_id, expires_at=time.time() + 60, **fields
        )
        return provider.construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(authorization_code)

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        return self._issue(self.refresh.pop(refresh_token.token))

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.pop(token.token, None)

    def _issue(self, grant):
        access, refresh = secrets.token_hex(16), secrets.token_hex(16)
        self.issued += [access, refresh]
        same = {"client_id": grant.client_id, "scopes": grant.scopes, "resource": grant.resource}
        self.access[access] = provider.AccessToken(token=access, **same)
        self.refresh[refresh] = provider.RefreshToken(token=refresh, **same)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime)


class Served:
    def __init__(self, transport="http", authority=None, *, registers=True):
        import uvicorn

        listener = socket.create_server(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.url, self.headers, self.authority = origin + {"http": "/mcp", "sse": "/sse"}[transport], [], authority
        settings = authority and AuthSettings(
            issuer_url=origin,
            resource_server_url=self.url,
            validate_token_resource=True,
            required_scopes=["sums"],
            client_registration_options=ClientRegistrationOptions(enabled=registers),
            revocation_options=RevocationOptions(enabled=True),
        )
        server = make(auth_server_provider=authority, auth=settings)
        inner = server.sse_app() if transport == "sse" else server.streamable_http_app()

        async def app(scope, receive, send):
            self.headers.append({name.decode(): value.decode() for name, value in scope.get("headers", ())})
            await inner(scope, receive, send)

        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()


if __name__ == "__main__":
    make().run()
