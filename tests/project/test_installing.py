"""`make install` and `make deb` give a weft that works away from the checkout."""

import re
import shutil

import pytest

from support import ROOT
from support.process import run
from support.weft import WEFT

pytestmark = pytest.mark.unsanitized

PROGRAM = "#include <weft.h>\nint main(void) { weft_task_begin(\"installed\"); weft_task_end(); }\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run(["cmake", "--install", WEFT.parent, "--prefix", folder])
    return folder


def assert_records(weft, program, folder):
    run([weft, "record", program], cwd=folder)
    assert "installed" in run([weft, "report", "--view", "tasks"], cwd=folder).stdout


def test_with_pkg_config(prefix, tmp_path):
    (tmp_path / "app.c").write_text(PROGRAM)
    run(["sh", "-c", "cc app.c $(pkg-config --cflags --libs weft)"], cwd=tmp_path,
        env={"PKG_CONFIG_PATH": prefix / "share" / "pkgconfig"})
    assert_records(prefix / "bin" / "weft", "./a.out", tmp_path)


def test_with_cmake(prefix, tmp_path):
    (tmp_path / "app.c").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 4.4)
        project(app C)
        find_package(weft 0.1 REQUIRED)
        add_executable(app app.c)
        target_link_libraries(app weft::weft)""")
    run(["cmake", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", "."], cwd=tmp_path)
    run(["ninja"], cwd=tmp_path)
    assert_records(prefix / "bin" / "weft", "./app", tmp_path)


def commands():
    return re.findall(r"^  (?!weft )(\w+) ", run([WEFT, "--help"]).stdout, re.MULTILINE)


def options_of(command):
    return set(re.findall(r"--[a-z][-a-z]*", run([WEFT, command, "--help"]).stdout))


def test_the_man_page_has_every_command_and_option(prefix):
    page = run(["man", "--warnings", "-l", prefix / "share/man/man1/weft.1"], env={"LC_ALL": "C"})
    assert page.stderr == "" and len(commands()) >= 8
    for command in commands():
        assert all(word in page.stdout for word in (f"weft {command}", *options_of(command)))


@pytest.mark.parametrize("typed, wanted", [
    ("weft re", {"record", "report"}), ("weft ctl st", {"start", "status", "stop"}),
    ("weft record --du", {"--duration", "--during"}), ("weft report --view t", {"tasks", "threads",
                                                                                "top-down"}),
    ("weft export --to p", {"perfetto", "pprof"}), ("weft report r", {"run.weft", "runs"}),
    ("weft cache ", {"clear", "status"})])
def test_bash_completion(prefix, tmp_path, typed, wanted):
    (tmp_path / "runs").mkdir()
    for name in ("run.weft", "readme"):
        (tmp_path / name).touch()
    words = [str(prefix / "bin" / "weft"), *typed.split(" ")[1:]]
    script = f"""source {prefix}/share/bash-completion/completions/weft
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _weft; printf '%s\\n' "${{COMPREPLY[@]}}" """
    assert set(run(["bash", "-c", script, "-", *words], cwd=tmp_path).stdout.split()) == wanted


@pytest.mark.slow
def test_the_debian_package(tmp_path):
    run(["cpack", "--config", WEFT.parent / "CPackConfig.cmake", "-B", tmp_path], cwd=tmp_path)
    [package] = tmp_path.glob("weft_*_amd64.deb")
    assert "libzydis" in run(["dpkg-deb", "--field", package, "Depends"]).stdout
    run(["dpkg-deb", "--extract", package, tmp_path / "root"])
    usr = tmp_path / "root" / "usr"
    (tmp_path / "app.c").write_text(PROGRAM)
    run(["cc", f"-I{usr}/include", "app.c"], cwd=tmp_path)
    assert_records(usr / "bin" / "weft", "./a.out", tmp_path)
    assert (usr / "share/doc/weft/copyright").exists()


@pytest.mark.parametrize("file, line, complaint", [
    ("base/vec.h", '#include "os/file.h"', "base may not include os/file.h"),
    ("base/vec.h", '#include "../os/file.h"', "base may not include"),
    ("os/file.h", "#include <unistd.h>", "unistd.h belongs in")])
def test_the_layer_check_can_fail(tmp_path, file, line, complaint):
    shutil.copytree(ROOT / "src" / file.split("/")[0], tmp_path / file.split("/")[0])
    check = ["/usr/bin/python3", ROOT / "tools" / "check_layers.py", tmp_path]
    run(check)
    (tmp_path / file).write_text(line)
    assert complaint in run(check, status=1).stdout
