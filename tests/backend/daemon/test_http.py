import json
import socket
import stat
from pathlib import Path

import httpx
import pytest

from foredeck.backend.commands.daemon import StartDaemon
from foredeck.backend.daemon import start
from foredeck.backend.daemon.peers import runs_for_agent, tcp_peer
from foredeck.backend.errors import Code
from support.deck import Deck, puppet, wait_until
from support.driver import failure


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    deck = Deck(tmp_path_factory.mktemp("served").resolve())
    deck.status = deck.json("daemon", "start", "--transport", "tcp")
    deck.token = Path(deck.status["token_file"]).read_text().strip()
    yield deck
    deck.close()


def over_tcp(deck, path, body=None, method="POST", **changed):
    headers = {"authorization": f"Bearer {deck.token}", "content-type": "application/json"}
    headers |= {name.replace("_", "-"): value for name, value in changed.items()}
    with httpx.Client(verify=False, trust_env=False, timeout=60) as client:
        sent = {name: value for name, value in headers.items() if value}
        return client.request(
            method, f"http://{deck.status['tcp']}{path}", content=json.dumps(body or {}), headers=sent
        )


def on_socket(deck, path, content):
    with httpx.Client(transport=httpx.HTTPTransport(uds=deck.folders.socket, verify=False), trust_env=False) as client:
        return client.post(f"http://foredeck{path}", content=content)


def test_a_person_with_the_token_runs_a_turn_over_tcp(served):
    body = {"request": {"text": "env HOME", "agent": puppet()}, "cwd": str(served.workspace), "stream": True}
    port = served.status["tcp"].rpartition(":")[2]
    *events, last = map(json.loads, over_tcp(served, "/v1/run", body, host=f"localhost:{port}").text.splitlines())
    assert last["data"]["text"].startswith(f"HOME={served.home}") and "turn_ended" in [e["type"] for e in events]
    assert stat.S_IMODE(Path(served.status["token_file"]).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"authorization": None}, 401),
        ({"authorization": "Bearer"}, 401),
        ({"authorization": b"Bearer wr\xf6ng"}, 401),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost"}, 403),
        ({"host": "rebound.example"}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"content_type": "text/plain; application/json"}, 415),
        ({"content_type": None}, 415),
        ({"method": "OPTIONS", "origin": "null"}, 403),
    ],
)
def test_what_a_web_page_could_send_is_refused(served, headers, status):
    reply = over_tcp(served, "/v1/proposal/rules/add", {"request": {"effect": "allow", "kind": "execute"}}, **headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (status, "FORBIDDEN")
    assert not any(name.startswith("access-control") for name in reply.headers)
    assert not Path(served.folders.config, "rules.toml").exists()


@pytest.mark.parametrize("path", ["/cli", "/cli-answer/abc/interrupt"])
def test_the_launchers_routes_are_not_served_over_tcp(served, path):
    reply = over_tcp(served, path, {"id": "abc", "argv": ["paths"]})
    assert (reply.status_code, reply.json()["error"]["code"]) == (404, "UNKNOWN_COMMAND")


@pytest.mark.parametrize(
    ("path", "content", "code"),
    [
        ("/v1/session/list", "{", "VALIDATION"),
        ("/v1/session/list", "[]", "VALIDATION"),
        ("/v1/session/list", '{"cwd": "relative"}', "VALIDATION"),
        ("/v1/session/list", '{"env": {"A": 1}}', "VALIDATION"),
        ("/v1/session/list", '{"request": 5}', "VALIDATION"),
        ("/v1/session/stop", '{"session": "outside-request"}', "VALIDATION"),
        ("/v1/events/follow", "", "VALIDATION"),
        ("/v1/session", "{}", "UNKNOWN_COMMAND"),
        ("/", "{}", "UNKNOWN_COMMAND"),
        ("/cli", "{}", "VALIDATION"),
        ("/v1/settings/set", '{"request": {"key": "approve", "value": "all"}}', "LOCAL_ONLY"),
    ],
)
def test_a_bad_request_gets_an_envelope(served, path, content, code):
    assert on_socket(served, path, content).json()["error"]["code"] == code


@pytest.mark.parametrize("bind", ["0.0.0.0:0", "[::]:0", "192.0.2.1:0", "example.invalid:0", "127.0.0.1", ":1", ""])
async def test_only_a_loopback_address_can_be_bound(deck, bind):
    error = await failure(deck.connect().call(StartDaemon(transport="tcp", tcp_bind=bind)))
    assert (error.code, error.details["field"], deck.daemon_pid) == (Code.VALIDATION, "tcp_bind", None)


@pytest.mark.parametrize(
    "fields",
    [{"tcp_bind": "127.0.0.1:0"}, *({"transport": "tcp", "auth_token_env": name} for name in ("UNSET", "LANG"))],
)
async def test_tcp_flags_that_make_no_sense_start_nothing(deck, fields):
    assert (await failure(deck.connect().call(StartDaemon(**fields)))).code == Code.VALIDATION
    assert deck.daemon_pid is None


def test_tcp_is_opt_in_survives_a_restart_and_can_be_closed(deck):
    assert deck.json("daemon", "inspect")["tcp"] is None
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = deck.cli("daemon", "start", "--transport", "tcp", "--tcp-bind", f"127.0.0.1:{taken.getsockname()[1]}")
    assert done.stderr.startswith("IO_FAILURE") and "in use" in done.stderr

    deck.token = "a-token-of-my-own-choosing"
    env = deck.env | {"TOKEN": deck.token}
    deck.status = deck.json("daemon", "start", "--transport", "tcp", "--auth-token-env", "TOKEN", env=env)
    assert deck.json("daemon", "restart")["tcp"] == deck.status["tcp"]
    assert over_tcp(deck, "/v1/daemon/inspect").json()["data"]["pid"] == deck.daemon_pid != deck.status["pid"]

    assert deck.json("daemon", "start", "--transport", "unix")["tcp"] is None
    assert not Path(deck.status["token_file"]).exists()
    assert json.loads(Path(deck.folders.daemon_file("daemon-state.json")).read_text())["transport"] == "unix"


def test_a_tcp_peer_that_cannot_be_found_counts_as_an_agent(deck):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        ends = client.getsockname(), server.getsockname()
        assert not runs_for_agent(tcp_peer(*ends), None, deck.folders)
        client.close()
        assert runs_for_agent(tcp_peer(*ends), None, deck.folders)


def test_a_client_that_stops_reading_slows_no_one_and_loses_nothing(deck):
    deck.json("session", "create", "--agent", puppet())
    stalled = deck.spawn("events", "follow", "--json", "--since", 0)
    with start.connect(deck.folders) as never_reads:
        body = b'{"request": {"since": 0}, "stream": true}'
        never_reads.sendall(b"POST /v1/events/follow HTTP/1.0\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body))
        words = "".join(f"w{number} " for number in range(150_000))
        assert deck.json("session", "prompt", "flood 150000")["text"] == words

        text = ""
        while (event := json.loads(stalled.stdout.readline()))["type"] != "turn_ended":
            text += event["text"] if event["type"] == "message" else ""
        assert text == words
        deck.json("daemon", "stop")
    assert json.loads(stalled.stdout.read().splitlines()[-1])["error"]["code"] == "DAEMON_UNAVAILABLE"
    wait_until(lambda: deck.daemon_pid is None)
