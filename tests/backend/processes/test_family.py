import os
import subprocess
import sys

import psutil
import pytest

from foredeck.backend.processes import family


@pytest.mark.skipif(sys.platform != "linux", reason="Only there does the daemon adopt orphans.")
def test_collecting_orphans_leaves_a_threads_child_its_exit_status(monkeypatch):
    def ended():
        child = subprocess.Popen(["sh", "-c", "exit 3"])
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        family.reap_orphans(set(), {})
        return child

    assert ended().wait() == 3
    monkeypatch.setattr(family, "_UNCLAIMED_SECONDS", 0)
    unclaimed = ended()
    assert not psutil.pid_exists(unclaimed.pid)
    unclaimed.wait()
