import resource

import pytest

from foredeck.backend.daemon.limits import allow_enough_files


@pytest.mark.parametrize(("given", "wanted"), [(256, 1024), (2000, 2000)])
def test_a_low_limit_on_open_files_is_raised_and_a_high_one_is_kept(given, wanted):
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (given, before[1]))
    try:
        allow_enough_files()
        assert resource.getrlimit(resource.RLIMIT_NOFILE) == (wanted, before[1])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
