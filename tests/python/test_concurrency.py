import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import dendex
import numpy as np
import pytest


def test_ctrl_c_stops_training_and_leaves_the_network_as_it_was(net, shapes, names):
    before, reports = pickle.dumps(net), []

    def interrupt(task, done, total):
        reports.append(done)
        if done:
            os.kill(os.getpid(), signal.SIGINT)

    # A suite that was started in the background ignores the signal.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), dendex.options(progress=interrupt):
            net.expose(np.tile(shapes, (100, 1, 1)), names * 100)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert reports[-1] < 100 * len(shapes) / 2
    assert pickle.dumps(net) == before


def test_ctrl_c_from_outside_stops_a_run_that_would_take_hours(tmp_path):
    config = {"world": {"objects": 5}, "protocol": ["expose", {"test": {"trials": 10**9}}]}
    finished = threading.Event()

    # This thread can only run if the call has released the interpreter lock.
    def interrupt_once_running():
        while not (tmp_path / "trials.csv").exists():
            if finished.wait(0.01):
                return
        os.kill(os.getpid(), signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_running).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            dendex.run(config, tmp_path)
    finally:
        finished.set()
        signal.signal(signal.SIGINT, handler)
    assert (tmp_path / "journal").exists()


def test_threads_that_change_one_network_take_turns(net, shapes, names, scenes):
    total = net.counts.sum()

    def work(_):
        weights = net.expose(shapes, names).weights()
        assert weights.counts.sum() == weights.units["unit_count"].sum()
        return net.recognize(scenes)["object"].tolist()

    with dendex.options(threads=1), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [names] * 8
    assert net.counts.sum() == 9 * total


def test_a_progress_report_cannot_use_the_network_being_changed(net, shapes, names):
    with (
        pytest.raises(RuntimeError, match="in use"),
        dendex.options(progress=lambda *_: net.heal()),
    ):
        net.expose(shapes, names)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_works_after_threads_have_run(net, scenes, names, method):
    with dendex.options(threads=2):
        net.recognize(scenes)
        with multiprocessing.get_context(method).Pool(1) as pool:
            answers = pool.apply_async(net.recognize, [scenes]).get(timeout=300)
    assert answers["object"].tolist() == names
