"""The words for providers and MCP servers, the same in every front end."""

import shlex

from rich.text import Text

from ...backend.model.providers import Health, Provider
from ...backend.model.server_secrets import HIDDEN
from ...backend.model.servers import Server, ServerLogin, ServerTest
from .layout import badge, facts, lines, table
from .wording import Badge, age, plural

_OFF, _UNTESTED = Badge("·", "off", "quiet"), Badge("○", "untested", "quiet")
_NEEDS_LOGIN = Badge("!", "needs login", "attention")
_LOGINS = {
    "logged_in": Badge("✓", "logged in", "good"),
    "logged_out": Badge("·", "logged out", "quiet"),
    "expired": Badge("!", "expired", "attention"),
    "waiting": Badge("●", "waiting", "busy"),
}


def health_badge(health: Health) -> Badge:
    if health.healthy:
        return Badge("!", "models missing", "attention") if health.missing_models else Badge("✓", "healthy", "good")
    return Badge("✗", (health.trouble or "failed").replace("_", " "), "bad")


def health_text(health: Health) -> str:
    if not health.healthy:
        return health.message or ""
    did = f"{health.model} replied" if health.model else f"It listed {plural(health.model_count or 0, 'model')}"
    missing = f" Not among them: {', '.join(health.missing_models)}." if health.missing_models else ""
    return f"{did} in {health.latency_ms:,} ms.{missing}"


def provider_badge(provider: Provider) -> Badge:
    if provider.problem:
        return Badge("✗", "unusable", "bad")
    return _OFF if not provider.enabled else health_badge(provider.health) if provider.health else _UNTESTED


def key_text(provider: Provider) -> str:
    return f"${provider.api_key_env}" if provider.api_key_env else provider.key_source


def provider_facts(provider: Provider) -> Text:
    health = provider.health
    shown = facts(
        [
            ("provider", (" · ".join(dict.fromkeys((provider.id, provider.name))), "bold")),
            ("state", badge(provider_badge(provider))),
            ("platform", provider.platform),
            ("base URL", provider.base_url),
            ("key", key_text(provider)),
            ("models", ", ".join(provider.models)),
            ("agents", ", ".join(provider.used_by)),
            ("checked", health and f"{age(health.checked_at)} ago"),
        ]
    )
    return lines([shown, provider.problem or (health and health_text(health))])


def connection_badge(test: ServerTest) -> Badge:
    if test.connected:
        return (
            Badge("✓", plural(len(test.tools), "tool"), "good") if test.tools else Badge("!", "no tools", "attention")
        )
    return _NEEDS_LOGIN if test.needs_login else Badge("✗", "failed", "bad")


def server_badge(server: Server) -> Badge:
    if not server.enabled:
        return _OFF
    if server.login == "expired":
        return _NEEDS_LOGIN
    return connection_badge(server.last_test) if server.last_test else _UNTESTED


def login_badge(login: ServerLogin) -> Badge:
    return _LOGINS[login.status]


def command_line(server: Server) -> str:
    """It can be split again into the same words."""
    words = [server.transport.command or "", *server.transport.args]
    return " ".join(
        word if shlex.quote(bare := word.replace(HIDDEN, "x")) == bare else shlex.quote(word) for word in words
    )


def whereabouts(server: Server) -> str:
    return server.transport.url or command_line(server)


def connection_text(test: ServerTest, width: int) -> Text:
    """Its tools, or why there are none."""
    rows = [(tool.id, (tool.description, "dim")) for tool in test.tools]
    return lines([test.message, table((), rows, width) if rows else None])


def server_facts(server: Server, width: int) -> Text:
    transport, test = server.transport, server.last_test
    shown = facts(
        [
            ("server", (server.name, "bold")),
            ("about", server.description),
            ("state", badge(server_badge(server))),
            (transport.type, whereabouts(server)),
            ("variables", ", ".join(transport.env)),
            ("headers", ", ".join(transport.headers)),
            ("login", server.login and badge(_LOGINS[server.login])),
            ("agents", ", ".join(server.used_by)),
            ("tested", test and " · ".join(filter(None, (f"{age(test.tested_at)} ago", test.software)))),
        ]
    )
    found = test and connection_text(test, width)
    return lines([shown, *(["", found] if found else [])])
