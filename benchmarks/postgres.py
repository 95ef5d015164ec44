"""A throwaway PostgreSQL server, for the benchmark and the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Debian keeps it off the PATH.
INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
_PASSWORD = "hunter2-of-the-tests"


@contextmanager
def server() -> Iterator[str]:
    """The URL of a new server on loopback, which asks for a password."""
    assert INITDB
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it won't run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [Path(INITDB).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(_PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        access = ("-U", "reader", "--pwfile=password", "-A", "scram-sha-256")
        run("initdb", *access, "-E", "UTF8", "--locale=C", "--no-sync")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-w", "-l", "log", "-o", settings, "start")
        try:
            yield f"postgresql://reader:{_PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
