import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgres():
    """The URL of a new PostgreSQL server on loopback, which asks for a password."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it won't run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text("hunter2-of-the-tests")
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        run(
            "initdb",
            "-U",
            "reader",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        )
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-w", "-l", "log", "-o", settings, "start")
        try:
            yield f"postgresql://reader:hunter2-of-the-tests@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
