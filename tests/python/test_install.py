"""pip builds the last commit, and installs it outside the checkout."""

import os
import re
import subprocess
import sys

import pytest
from support import H200, RESNET, ROOT, command, command_rows, examples

# Without an index, pip builds with the scikit-build-core of this environment.
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-build-isolation"]
URL = f"git+file://{ROOT}"


def run(*words, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(words, text=True, env=environment, **options)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    # The build folder stands where the checkout's does, so that a compiler cache can serve it.
    run(*PIP, "wheel", *OFFLINE, "--config-settings=build-dir=build", "--wheel-dir", folder, URL)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(*PIP, "--python", python, "install", "--no-index", *folder.glob("*.whl"))
    return folder / "venv"


def test_the_package_runs_roofline(environment):
    script = f"""
import perfhost, sys
assert perfhost.__file__.startswith(sys.prefix)
print(*perfhost.run("roofline", {str(RESNET)!r}, device="mi300x").columns, sep=",")
mapped = [line.split()[-1] for line in open("/proc/self/maps")]
print(*(path for path in mapped if "libtomlplusplus" in path or "libre2" in path))
"""
    header, loaded = run(environment / "bin/python", "-c", script, cwd=environment).splitlines()
    expected = command("roofline", RESNET, "--device", "mi300x", "--format", "csv").stdout
    assert header == expected.splitlines()[0]
    assert all(path.startswith(str(environment)) for path in loaded.split())


def test_the_command_runs_roofline(environment):
    words = ["roofline", RESNET, "--device", "mi300x"]
    printed = run(environment / "bin/perfhost", "run", *words, cwd=environment)
    assert printed == command(*words).stdout


def test_the_command_reports_on_a_gpu_trace(environment, tmp_path):
    run(environment / "bin/perfhost", "run", "report", H200, cwd=tmp_path)
    assert "host_bound" in (tmp_path / "report.html").read_text()


def test_the_program_needs_only_the_runtimes_of_the_system(environment):
    (program,) = (
        path for path in environment.rglob("bin/perfhost") if path.read_bytes()[1:4] == b"ELF"
    )
    needed = re.findall(r"(lib[\w+-]+)\.so\S* => (\S+)", run("ldd", program))
    outside = {name for name, path in needed if not path.startswith(str(environment))}
    assert outside == {"libc", "libm", "libgcc_s", "libstdc++"}


def test_cmake_finds_the_sdk_and_the_library(environment, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(perfhost REQUIRED)
add_executable(user user.c)
target_link_libraries(user perfhost::library)
""")
    (tmp_path / "user.c").write_text(examples("c")[0])
    activated = f"PATH={environment / 'bin'}:{os.environ['PATH']}"
    run("env", activated, "cmake", "-S", tmp_path, "-B", tmp_path / "build")
    run("cmake", "--build", tmp_path / "build")
    groups = command_rows("summary", RESNET, "--by", "op,shape", "--format", "csv")
    assert run(tmp_path / "build/user", cwd=ROOT) == f"{len(groups)} groups\n"
