"""A checkpoint's file, while other threads, processes and libraries use it too."""

import ctypes
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dendex
import pytest
from dendex._library import _BUILD


@pytest.fixture
def path(net, tmp_path):
    net.save(tmp_path / "net.h5")
    return tmp_path / "net.h5"


def test_saving_back_does_not_lose_what_another_has_saved(path, shapes, monkeypatch):
    monkeypatch.chdir(path.parent)
    first, second = dendex.load(path), dendex.load("net.h5")
    monkeypatch.chdir("/")
    for name in ("one", "two"):
        first.expose(shapes[:1], [name]).save(path)
    with pytest.raises(dendex.DendexError, match="has changed since this network was loaded"):
        second.save(path)
    assert dendex.load(path).objects[-2:] == ["one", "two"]
    path.unlink()
    second.save(path)
    assert os.listdir(path.parent) == ["net.h5"]


def test_a_draft_of_a_private_file_is_private(net, path):
    path.chmod(0o600)
    modes = set()

    def look(*_):
        modes.update(draft.stat().st_mode & 0o777 for draft in path.parent.glob("*.draft"))

    with dendex.options(progress=look):
        net.save(path)
    assert modes == {0o600} and path.stat().st_mode & 0o777 == 0o600


def save_often(checkpoint, path):
    net = pickle.loads(checkpoint)
    for _ in range(60):
        net.save(path)


def test_loading_while_others_save_gives_the_old_or_the_new(net, path, shapes, names):
    networks = [pickle.dumps(net), pickle.dumps(dendex.train(shapes[:3], names[:3]))]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        saving = pool.starmap_async(save_often, [(each, path) for each in networks])
        seen = set()
        while not saving.ready():
            seen.add(tuple(dendex.load(path).objects))
        saving.get()
    assert seen and seen <= {tuple(names), tuple(names[:3])}
    assert os.listdir(path.parent) == ["net.h5"]


def test_the_same_hdf5_library_may_have_the_file_open(net, path, names):
    # A wheel of h5py brings its own HDF5, so this opens the file as a system's h5py would.
    hdf5, default = ctypes.CDLL(str(_BUILD / "libdendex.so")), ctypes.c_int64(0)
    hdf5.H5Fopen.restype = ctypes.c_int64
    file = hdf5.H5Fopen(bytes(path), 0, default)
    assert file > 0
    try:
        assert dendex.load(path).objects == names
        net.save(path)
    finally:
        hdf5.H5Fclose(ctypes.c_int64(file))


ONE_AT_A_TIME = """
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>
long H5Pcreate(long class) {
  static _Atomic int inside;
  if (inside++) abort();
  usleep(100);
  inside--;
  long (*real)(long) = dlsym(dlopen(getenv("LIBRARY"), RTLD_NOW), "H5Pcreate");
  return real(class);
}
"""
THREADS = """
import sys, dendex
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda i: dendex.load(sys.argv[1]).save(f"{sys.argv[1]}.{i}"), range(8)))
"""


def test_threads_are_never_in_hdf5_together(path):
    mock = path.with_name("mock.so")
    words = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", mock]
    subprocess.run(words, input=ONE_AT_A_TIME, text=True, check=True)
    settings = {"LD_PRELOAD": str(mock), "LIBRARY": str(_BUILD / "libdendex.so")}
    subprocess.run([sys.executable, "-c", THREADS, path], env=os.environ | settings, check=True)


def test_a_child_can_load_though_a_thread_was_loading_at_the_fork(path):
    finished = threading.Event()

    def load_often():
        while not finished.is_set():
            dendex.load(path)

    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load_often)
        try:
            for _ in range(10):
                child = multiprocessing.get_context("fork").Process(target=dendex.load, args=[path])
                child.start()
                child.join(60)
                child.kill()
                assert child.exitcode == 0
        finally:
            finished.set()
        loading.result()


def test_saving_replaces_only_a_checkpoint_or_an_empty_file(net, tmp_path):
    (path := tmp_path / "notes").write_text("precious")
    with pytest.raises(dendex.DendexError, match="is not a checkpoint"):
        net.save(path)
    assert path.read_text() == "precious"
    path.write_text("")
    net.save(path)
    assert dendex.load(path).objects == net.objects
