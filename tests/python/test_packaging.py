"""Each way of installing gives a product that works away from the checkout."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import dendex
import pytest

PROBE = """
import json, dendex, dendex.plot
run = dendex.run(dendex.example("table1"), world={"objects": 5}, test={"trials": 20})
print(json.dumps([dendex.__file__, dendex.examples(), run.results]))
"""

PART_OF_ANY_LINUX = {"libc", "libm", "libgcc_s", "libresolv", "libz"}


def shell(*words, cwd, **settings):
    hidden = ("PYTHONPATH", "MAKE", "MFLAGS", "GIT_", "DENDEX_BUILD")
    env = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    return subprocess.check_output(list(map(str, words)), cwd=cwd, env=env | settings, text=True)


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def build():
    return os.environ.get("DENDEX_BUILD", "build")


@pytest.fixture(scope="module")
def dist(root, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    ready = [f"--old-file={sys.prefix}/{stamp}" for stamp in ("ready", "python-ready")]
    shell(
        "make", "wheel", f"BUILD={build}", f"VENV={sys.prefix}", f"DIST={folder}", *ready, cwd=root
    )
    return folder


def git_url(root, build, folder):
    """A repository of the checkout as it is now, whether or not that has been committed."""
    shutil.copytree(
        root,
        folder,
        ignore=shutil.ignore_patterns(".*_cache", ".git", "build", "runs", Path(build).name),
    )
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]):
        shell("git", *words, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("kind", ["whl", "tar.gz", "git"])
def test_pip_installs_the_package_the_command_and_the_configs(kind, root, build, dist, tmp_path):
    source = (
        git_url(root, build, tmp_path / "git") if kind == "git" else next(dist.glob(f"*.{kind}"))
    )
    venv = tmp_path / "venv"
    shell(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    # The dependencies, and pip, are borrowed from the environment that runs the tests.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    install = ["-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    shell(venv / "bin/python", *install, source, cwd=tmp_path, CFLAGS="-O0", VECTORS="none")

    package, examples, results = json.loads(shell(venv / "bin/python", "-c", PROBE, cwd=tmp_path))
    assert Path(package).is_relative_to(venv) and Path(package).with_name("py.typed").exists()
    assert examples == dendex.examples()
    assert files_in(venv / "share/dendex/configs") == files_in(root / "configs")
    assert results["tests"][-1]["accuracy"] > 0.9
    # What was built from source has no vector kernels, so this also holds those to the plain ones.
    here = dendex.run(dendex.example("table1"), world={"objects": 5}, test={"trials": 20})
    assert results == here.results
    if kind == "whl":
        assert "manylinux" in source.name
        needed = shell("ldd", Path(package).with_name("lib") / "libdendex.so", cwd=tmp_path)
        outside = set(re.findall(rf"(\w+)\.so\S* => (?!{re.escape(str(venv))})", needed))
        assert "libc" in outside and outside <= PART_OF_ANY_LINUX
    small = ["--set", "world.objects=5", "--set", "test.trials=20", "--json"]
    config = venv / "share/dendex/configs/table1.yaml"
    assert json.loads(shell(venv / "bin/dendex", "run", config, *small, cwd=tmp_path)) == results


def test_the_wheel_has_the_licence_of_every_library_in_it(dist):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        files = {Path(name).name: name for name in wheel.namelist()}
        libraries = [name for name, path in files.items() if ".libs/" in path and ".so" in name]
        assert any(name.startswith("libhdf5") for name in libraries)
        originals = ["*/" + re.sub(r"-[0-9a-f]{8}", "", name) for name in libraries]
        for line in shell("dpkg", "-S", *originals, cwd=dist).splitlines():
            assert line.partition(":")[0] + ".txt" in files
        assert b"liblzma5" in wheel.read(files["README.txt"])
        assert b"GNU LESSER GENERAL PUBLIC LICENSE" in wheel.read(files["LGPL-2.1"])


def test_the_manuals_c_example_builds_against_make_install(root, build, tmp_path):
    stage, prefix = tmp_path / "a stage", tmp_path / "prefix"
    shell("make", "install", f"BUILD={build}", f"DESTDIR={stage}", f"PREFIX={prefix}", cwd=root)
    assert not prefix.exists()
    Path(f"{stage}{prefix}").rename(prefix)
    assert dendex.__version__ in shell(prefix / "bin/dendex", "--version", cwd=tmp_path)
    assert files_in(prefix / "share/dendex/configs") == files_in(root / "configs")

    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (root / "docs/c-library.md").read_text(), re.S))
    (tmp_path / "example.c").write_text(blocks["c"])
    paths = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    assert shell("sh", "-ec", blocks["sh"], cwd=tmp_path, **paths) == blocks["text"]
    assert "[libdendex.so.0]" in shell("readelf", "-d", prefix / "lib/libdendex.so", cwd=tmp_path)


def test_the_citation_names_this_version(root):
    assert f"\nversion: {dendex.__version__}\n" in (root / "CITATION.cff").read_text()
