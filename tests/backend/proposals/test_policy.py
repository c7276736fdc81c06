import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.model.proposals import Rule
from foredeck.backend.proposals import patterns
from foredeck.backend.proposals.policy import Action, Policy


@pytest.fixture
def judge(deck):
    (deck.workspace / "src").mkdir()
    (deck.workspace / "out").symlink_to(deck.home)
    (deck.workspace / "hooks").symlink_to(deck.workspace / ".git/hooks")
    (deck.workspace / "board/tasks/pending").mkdir(parents=True)

    def judge(level, kind, *paths, rules=(), **action):
        workspace = str(deck.workspace)
        policy = Policy(level, [Rule(id="r", **rule) for rule in rules], workspace, (f"{workspace}/own",))
        verdict = policy.judge(Action.on(kind, paths, workspace, **action))
        return verdict and verdict.effect

    return judge


def test_each_level_allows_what_it_says(judge):
    kinds = ("read", "search", "edit", "delete", "move", "fetch", "other", "switch_mode", "new-kind")
    allowed = {
        level: [kind for kind in kinds if judge(level, kind, "a.py")] for level in ("none", "reads", "edits", "all")
    }
    assert allowed == {"none": [], "reads": list(kinds[:2]), "edits": list(kinds[:5]), "all": list(kinds)}


@pytest.mark.parametrize(
    "paths", [["../home/x"], ["/etc/passwd"], ["out/x"], ["~/x"], ["a.py", "../x"], ["../work2/x"], []]
)
def test_reads_and_edits_cover_only_the_workspace(judge, paths):
    assert (judge("edits", "read", *paths), judge("edits", "edit", *paths)) == (None, None)


POWERFUL = [
    *(".git/config", "src/.git/hooks/x", ".GIT/config", "hooks/pre-commit", ".envrc", "src/.envrc", ".mcp.json"),
    *(
        ".claude/settings.local.json",
        ".codex/config.toml",
        ".gemini/settings.json",
        ".qwen/settings.json",
        "opencode.json",
    ),
    *("vault/tasks/pending/1.json", "board/tasks/pending/1.json", "board/agents/x", "own/rules.toml", ".", "src"),
]


@pytest.mark.parametrize("path", POWERFUL)
def test_edits_never_cover_what_grants_powers(judge, path):
    assert judge("edits", "edit", path) is None
    assert judge("none", "edit", path, rules=[{"effect": "allow", "kind": "edit"}]) is None
    assert judge("reads", "read", path) == "allow"


def test_only_a_rule_that_names_a_powerful_file_allows_it(judge):
    def allowed(pattern):
        return judge("none", "edit", ".git/config", rules=[{"effect": "allow", "path": pattern}])

    assert [allowed(pattern) for pattern in ("**", "*", ".", ".git", ".git/config")] == [None] * 4 + ["allow"]


def test_a_command_is_no_read_whatever_the_agent_calls_it(judge):
    assert judge("edits", "read", "a.py", command="cat a.py | sh") is None
    assert judge("none", "read", "a.py", command="sh", rules=[{"effect": "allow", "kind": "read"}]) is None


@pytest.mark.parametrize(
    ("pattern", "command", "allowed"),
    [
        ("git status", "git status", True),
        ("git status", "git  'status'", True),
        ("git status", "git status -s", False),
        ("git status *", "git status", True),
        ("git status *", "git status -s src", True),
        ("git status *", "git statusx", False),
        ("pytest tests/*", "pytest tests/a.py", True),
        ("make && make test", "make && make test", True),
        *(
            (pattern, f"git status{tail}", False)
            for pattern in ("git status", "git status *")
            for tail in (
                "; rm -r x",
                " && rm x",
                " | sh",
                " > x",
                " $(rm x)",
                " `rm x`",
                "\nrm x",
                " & rm x",
                " <(rm x)",
                " '",
            )
        ),
        ("git status *", "GIT_DIR=x git status", False),
    ],
)
def test_an_allow_rule_matches_one_plain_command(judge, pattern, command, allowed):
    verdict = judge("none", "execute", command=command, rules=[{"effect": "allow", "command": pattern}])
    assert verdict == ("allow" if allowed else None)


@pytest.mark.parametrize(
    "command", ["git push", "ls && git push -f", "sh -c 'git push'", "/usr/bin/git -C x push", "echo $(git 'push')"]
)
def test_deny_wins_and_matches_any_part_of_a_command(judge, command):
    rules = [{"effect": "allow", "kind": "execute"}, {"effect": "deny", "command": "git push *"}]
    assert judge("all", "execute", command=command, rules=rules) == "deny"
    assert judge("all", "execute", command="git pull", rules=rules) == "allow"


def test_a_denied_path_is_denied_at_any_depth_in_any_case(judge):
    rules = [{"effect": "deny", "path": "**/.env"}]
    verdicts = [judge("all", "read", path, rules=rules) for path in (".env", "a/b/.ENV", "a/.env.example")]
    assert verdicts == ["deny", "deny", "allow"]
    assert judge("all", "read", "cle\u0301s/a", rules=[{"effect": "deny", "path": "cl\u00e9s"}]) == "deny"


def test_a_denied_path_is_denied_to_a_command_that_names_it(judge):
    rules = [{"effect": "deny", "path": "**/.env"}]
    assert judge("all", "execute", command="cat ./.env | head", rules=rules) == "deny"
    assert judge("all", "execute", command="cat README", rules=rules) == "allow"


@given(st.text(min_size=1).filter(str.strip), st.text(min_size=1))
def test_a_rule_saved_from_a_command_allows_it_and_nothing_chained_to_it(command, more):
    pattern = patterns.literal(command)
    assert patterns.allows_command(pattern, command)
    assert not patterns.allows_command(pattern, f"{command}; {more}x")
