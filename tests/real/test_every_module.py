"""Large programs run unchanged with every function of every library instrumented."""

import os
import re
import signal
import socket
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import ROOT, workloads
from support.packages import unpacked_package
from support.process import descendants, run, wait_until

pytestmark = pytest.mark.slow

EVERY_MODULE = ["--module", "*"]


def busy_modules(recording):
    return " ".join(row["module"] for row in recording.report("modules").rows if row["calls"])


@pytest.mark.parametrize("suites", [
    "test_re test_struct test_generators test_zlib",
    "test_thread test_threading_local test_fork1 test_popen test_select test_epoll test_mmap",
], ids=["computing", "system"])
def test_cpython_passes_its_own_tests(weft, suites):
    recording = weft.record(workloads.PYTHON, "-m", "test", *suites.split(), flags=EVERY_MODULE)
    assert f"All {len(suites.split())} tests OK" in recording.result.stdout
    assert "libc.so" in busy_modules(recording)
    assert recording.report().calls("_PyEval_EvalFrameDefault") > 1000


def test_gcc_through_its_driver(weft, tmp_path):
    command = ["gcc", "-O2", workloads.PROGRAMS / "sqlite_host.c", "-lsqlite3", "-o"]
    run([*command, tmp_path / "plain"])
    recording = weft.record(*command, tmp_path / "recorded", flags=EVERY_MODULE)
    assert (tmp_path / "recorded").read_bytes() == (tmp_path / "plain").read_bytes()
    for module in ("cc1", "collect2", "liblto_plugin", "libc.so"):
        assert module in busy_modules(recording)


def test_git(weft, tmp_path):
    script = f"""set -e; mkdir $0; cd $0; git init -q -b main .; cp -r {ROOT}/src/base .
        git add .; git commit -qm first; git checkout -qb other; sed -i s/size/bytes/ base/*.h
        git commit -qam second; git checkout -q main; echo text >notes; git add notes
        git commit -qm third; git merge -q --no-edit other; git gc -q; git fsck
        git clone -q --no-local . copy; git -C copy log -p; git grep -c arena"""
    identity = {"NAME": "weft", "EMAIL": "weft@example.org", "DATE": "2020-01-01T00:00:00Z"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER")
           for key, value in identity.items()} | {"GIT_CONFIG_GLOBAL": os.devnull}
    recording = weft.record("sh", "-c", script, "recorded", flags=EVERY_MODULE, env=env)
    assert recording.result.stdout == run(["sh", "-c", script, "plain"], env=env,
                                          cwd=tmp_path).stdout
    assert recording.report().calls("deflate") > 0


NGINX_SETTINGS = """
daemon off; worker_processes 2; pid nginx.pid; error_log errors; {user}
events {{}}
http {{
    access_log off; gzip on; gzip_types *;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root .; }}
}}
"""


def test_nginx_under_load_and_across_a_reload(weft, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "user root;" if os.geteuid() == 0 else ""
    (tmp_path / "nginx.conf").write_text(NGINX_SETTINGS.format(port=port, user=user))
    page = b"weft " * 4000
    (tmp_path / "page").write_bytes(page)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def load():
        with ThreadPoolExecutor(8) as clients:
            pages = clients.map(lambda url: direct.open(url, timeout=60).read(),
                                [f"http://127.0.0.1:{port}/page"] * 300)
            assert set(pages) == {page}

    nginx = unpacked_package("nginx") / "usr" / "sbin" / "nginx"
    recorder, recording = weft.start(nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors",
                                     flags=EVERY_MODULE)
    with recorder:
        pid_file = tmp_path / "nginx.pid"
        master = int(wait_until(lambda: pid_file.exists() and pid_file.read_text(), "nginx"))
        wait_until(lambda: len(descendants(master)) == 2, "the workers")
        load()
        old_workers = set(descendants(master))
        os.kill(master, signal.SIGHUP)
        wait_until(lambda: not old_workers & set(descendants(master)), "the reload")
        load()
        os.kill(master, signal.SIGQUIT)
        assert recorder.finish().status == 0
    assert not re.search(r"\[(emerg|alert|crit|error)\]", (tmp_path / "errors").read_text())
    assert recording.report().calls("ngx_http_process_request") == 600
    assert len({row["pid"] for row in recording.report("threads").rows}) == 5
