"""Every way a command can fail, and the exit code of each."""

from enum import StrEnum, auto
from typing import Any

from .redaction import scrub, scrub_data


class Code(StrEnum):
    """Stable: scripts match on these names."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> str:
        return name

    UNKNOWN_COMMAND = auto()
    MISSING_INPUT = auto()
    VALIDATION = auto()
    LOCAL_ONLY = auto()
    FORBIDDEN = auto()
    CONFIG_INVALID = auto()
    IO_FAILURE = auto()
    INTERNAL_ERROR = auto()

    DAEMON_UNAVAILABLE = auto()
    DAEMON_OUTDATED = auto()
    DAEMON_BUSY = auto()
    STORE_LOCKED = auto()
    STORE_TOO_NEW = auto()

    RUNTIME_MISSING = auto()
    RUNTIME_AMBIGUOUS = auto()
    RUNTIME_BINARY_MISSING = auto()
    RUNTIME_PROCESS_FAILURE = auto()
    WORKSPACE_UNTRUSTED = auto()
    AUTH_REQUIRED = auto()
    AGENT_ERROR = auto()
    AGENT_UNSUPPORTED = auto()
    MESSAGE_TOO_LARGE = auto()
    ASKING_MODE_UNAVAILABLE = auto()
    OPTION_UNAVAILABLE = auto()

    SESSION_NOT_FOUND = auto()
    SESSION_AMBIGUOUS = auto()
    SESSION_CONFLICT = auto()
    SESSION_BUSY = auto()
    TURN_NOT_FOUND = auto()
    TURN_BLOCKED = auto()
    TURN_FAILED = auto()
    CANCELLED = auto()
    TIMED_OUT = auto()

    PROPOSAL_NOT_FOUND = auto()
    PROPOSAL_ALREADY_ANSWERED = auto()
    PROPOSAL_STALE = auto()
    RULE_NOT_FOUND = auto()

    NO_CHECKPOINT = auto()
    UNDO_CONFLICT = auto()
    MERGE_CONFLICT = auto()
    WORKTREE_UNSAVED = auto()
    SETUP_FAILED = auto()
    GIT_FAILED = auto()

    FILE_NOT_FOUND = auto()
    FILE_EXISTS = auto()
    OUTSIDE_WORKSPACE = auto()
    TERMINAL_NOT_FOUND = auto()
    TERMINAL_EXITED = auto()
    FORWARD_NOT_FOUND = auto()
    PORT_IN_USE = auto()

    AGENT_CONFLICT = auto()
    AGENT_NOT_FOUND = auto()
    AGENT_INVALID_NAME = auto()
    RUNTIME_NOT_FOUND = auto()
    RUNTIME_PLAN_FAILURE = auto()
    DRIFT_DETECTED = auto()
    DRIFT_MERGE_CONFLICT = auto()
    DRIFT_MERGE_UNSUPPORTED = auto()

    CAPABILITY_NOT_FOUND = auto()
    CAPABILITY_CONFLICT = auto()
    CAPABILITY_IN_USE = auto()
    PACKAGE_NOT_FOUND = auto()
    PACKAGE_INVALID_MANIFEST = auto()
    PACKAGE_CHECKSUM_MISMATCH = auto()
    REGISTRY_UNAVAILABLE = auto()
    INSTALL_FAILED = auto()

    TASK_NOT_FOUND = auto()
    TASK_WRONG_STATE = auto()
    TASK_CYCLE = auto()
    WORKER_NOT_FOUND = auto()
    WORKER_CONFLICT = auto()
    BOARD_UNAVAILABLE = auto()
    TEAM_NOT_FOUND = auto()
    TEAM_CONFLICT = auto()

    CONFIG_ENV_MISSING = auto()
    CONFIG_PAYLOAD_MISSING = auto()
    CONFIG_PAYLOAD_INVALID = auto()
    DIAGNOSE_ENV_MISSING = auto()
    DIAGNOSE_PAYLOAD_MISSING = auto()
    DIAGNOSE_PAYLOAD_INVALID = auto()
    PROVIDER_NOT_FOUND = auto()
    PROVIDER_CONFLICT = auto()
    PROVIDER_FAILED = auto()
    MCP_FAILED = auto()
    JOB_NOT_FOUND = auto()

    HOST_UNREACHABLE = auto()
    HOST_MISMATCH = auto()


_EXIT_CODES = {
    Code.UNKNOWN_COMMAND: 2,
    Code.MISSING_INPUT: 2,
    Code.VALIDATION: 2,
    Code.LOCAL_ONLY: 2,
    Code.RUNTIME_AMBIGUOUS: 2,
    Code.SESSION_AMBIGUOUS: 2,
    Code.OPTION_UNAVAILABLE: 2,
    Code.AGENT_INVALID_NAME: 2,
    Code.CONFIG_ENV_MISSING: 2,
    Code.CONFIG_PAYLOAD_MISSING: 2,
    Code.CONFIG_PAYLOAD_INVALID: 2,
    Code.DIAGNOSE_ENV_MISSING: 2,
    Code.DIAGNOSE_PAYLOAD_MISSING: 2,
    Code.DIAGNOSE_PAYLOAD_INVALID: 2,
    Code.TURN_BLOCKED: 3,
    Code.AUTH_REQUIRED: 4,
    Code.TIMED_OUT: 124,
    Code.CANCELLED: 130,
}


EXIT_MEANINGS = {
    "0": "Success, or help.",
    "1": "Failure: the agent crashed or reported an error, a conflict, I/O.",
    "2": "Usage or validation.",
    "3": "The turn was blocked: no one was there to answer a proposal.",
    "4": "The agent needs a login.",
    "124": "Timed out.",
    "130": "Cancelled.",
}


def exit_code(code: Code) -> int:
    return _EXIT_CODES.get(code, 1)


class ForedeckError(Exception):
    """A failure that a person can act on. `details` is JSON; `field` and `suggested_command` are its common keys."""

    def __init__(self, code: Code, message: str, /, **details: Any) -> None:
        self.code = code
        self.message = scrub(message)
        self.details: dict[str, Any] = scrub_data(details)
        super().__init__(self.message)

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code.value, "message": self.message, "details": self.details}

    @classmethod
    def from_json(cls, error: dict[str, Any]) -> "ForedeckError":
        return cls(Code.__members__.get(error["code"], Code.INTERNAL_ERROR), error["message"], **error["details"])

    @classmethod
    def of(cls, error: Exception) -> "ForedeckError":
        """Any exception as a named error. An unforeseen one gives only its type: its text might hold a secret."""
        if isinstance(error, ForedeckError):
            return error
        if isinstance(error, OSError):
            return cls(
                Code.IO_FAILURE, ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
            )
        return cls(
            Code.INTERNAL_ERROR, f"This is a bug in Foredeck ({type(error).__name__}); the daemon's log has more."
        )


def missing(advice: str, field: str, **details: Any) -> ForedeckError:
    """An interactive front end asks for the field, and shows the `hint`."""
    return ForedeckError(Code.MISSING_INPUT, advice, field=field, hint=advice, **details)


def needs_flag(field: str, about: str, **details: Any) -> ForedeckError:
    message = f"--{field.replace('_', '-')} is needed. {about}"
    return ForedeckError(Code.MISSING_INPUT, message, field=field, hint=about, **details)


def needs_yes(deed: str, **details: Any) -> ForedeckError:
    """`deed` says what would happen, or asks whether it should. An interactive front end puts the question."""
    hint = deed if deed.endswith("?") else f"{deed} Go ahead?"
    return ForedeckError(Code.MISSING_INPUT, f"{deed} Add --yes to go on.", field="yes", hint=hint, **details)


def needs_overwrite(path: str) -> ForedeckError:
    message, hint = f"{path} exists. Add --overwrite to replace it.", f"{path} exists. Replace it?"
    return ForedeckError(Code.FILE_EXISTS, message, field="overwrite", hint=hint, path=path)


def too_new(path: str, version: object, known: int) -> ForedeckError:
    message = f"{path} has format {version}, and this Foredeck reads up to {known}. Upgrade Foredeck."
    return ForedeckError(Code.STORE_TOO_NEW, message, path=path)
