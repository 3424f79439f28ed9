"""Debian's nginx and PgBouncer, on free ports of 127.0.0.1."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest
from support.servers import eventually

ROOT = Path(__file__).parents[2]
PUBLIC_HOST = "guide.example.org"  # as in nginx.conf


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"{name} is not installed")


@contextmanager
def running(command, port, **options):
    def answers():
        assert process.poll() is None, f"{command[0]} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            eventually(answers)
            yield
        finally:
            process.terminate()


@contextmanager
def pooled(url):
    """Yields a URL that leads to the same database through PgBouncer, which gives each transaction any session."""
    address, port = urlsplit(url), free_port()
    with TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "users").write_text(f'"{address.username}" "{address.password or ""}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={address.hostname} port={address.port or 5432}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        user = 65534 if os.geteuid() == 0 else None  # it refuses to run as root
        with running([program("pgbouncer"), "--quiet", folder / "pgbouncer.ini"], port, user=user):
            yield address._replace(netloc=f"{address.username}@127.0.0.1:{port}").geturl()


@contextmanager
def proxied(folder, replicas):
    """The project's nginx.conf before some servers. Yields its URL; its certificate is `folder`/fullchain.pem.

    Every caller is on this machine, so the header X-Test-Address says which address nginx is to see.
    """
    port, site = free_port(), (ROOT / "nginx.conf").read_text()
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "privkey.pem"]
    names = ["-subj", f"/CN={PUBLIC_HOST}", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = [program("openssl"), "req", "-x509", *key, *names, "-out", "fullchain.pem"]
    subprocess.run(request, cwd=folder, check=True, capture_output=True)
    upstream = "".join(f"server {urlsplit(replica.url).netloc};" for replica in replicas)
    site = site.replace("server 127.0.0.1:8000;", upstream).replace("listen 443", f"listen 127.0.0.1:{port}")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; error_log stderr; events {{}} http {{ {scratch} access_log off;"
        f"set_real_ip_from 127.0.0.1; real_ip_header X-Test-Address; {site.replace('/etc/ssl/nextstop/', '')} }}"
    )
    with running([program("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"], port):
        yield f"https://127.0.0.1:{port}"
