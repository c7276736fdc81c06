from foredeck.backend.acp.connection import gist_of


def test_a_crash_is_told_by_its_error_and_not_by_the_version_of_node():
    trace = "  throw error;\n  ^\n\nTypeError: x is not a function\n    at main (file:///a.js:1:1)\n\nNode.js v20.20.2"
    assert gist_of(trace) == "TypeError: x is not a function"
    assert gist_of("Error: long ago\nOut of memory") == "Out of memory"
