import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from dendex._executor import farm_out


def test_a_failure_is_reported_once_the_calls_under_way_have_ended():
    both_started = threading.Barrier(2)
    ended = []

    def call(fails):
        both_started.wait()
        if fails:
            raise ValueError("refused")
        time.sleep(0.2)
        ended.append(True)

    with ThreadPoolExecutor(2) as executor:
        with pytest.raises(ValueError, match="refused"):
            farm_out(executor, call, [(True,), (False,)])
        assert ended
