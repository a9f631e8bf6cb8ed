"""Real Postgres and Redis on loopback. Each keeps its port and its data over a restart."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg2
import redis

from .programs import server_program
from .waiting import free_port, wait_for


class Server:
    """A context manager. Without `folder`, the data is temporary and is not synced to disk.

    With `folder` the server is meant to last: its data is durable, and Ctrl-C does not reach it, so that its
    owner can stop its clients first.
    """

    stop_signal = signal.SIGTERM
    crash_signal = signal.SIGKILL

    def __init__(self, folder=None, port=None, password=None):
        self.durable = folder is not None
        self.folder = Path(folder or tempfile.mkdtemp(prefix="tagtide-server-"))
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.port = port or free_port()
        self.password = password or secrets.token_hex(12)
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        if not self.durable:
            shutil.rmtree(self.folder)

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        """Returns once the server answers. Does nothing to one that runs."""
        if self.running:
            return
        log = self.folder / "log"
        command = self._prepare()
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=self.durable,
                **self._process_options(),
            )
        name = type(self).__name__
        wait_for(lambda: not self.running or self._answers(), f"{name} to start", interval=0.03)
        if not self.running:
            raise RuntimeError(f"{name} did not start:\n{log.read_text()[-2000:]}")

    def stop(self, crash=False):
        """Drops every connection. With `crash`, the server gets no chance to save anything."""
        if self.running:
            self.process.send_signal(self.crash_signal if crash else self.stop_signal)
            self.process.wait(120)

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    def _process_options(self):
        return {"cwd": self.folder}


class Postgres(Server):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.
    crash_signal = signal.SIGQUIT  # SIGKILL would leave its children running.

    @property
    def url(self):
        return self.url_of("postgres")

    def url_of(self, database):
        return f"postgresql://tagtide:{self.password}@127.0.0.1:{self.port}/{database}"

    def create_database(self, name=None):
        """The URL of a new, empty database."""
        name = name or f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def drop_database(self, url):
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def execute(self, statement):
        with closing(psycopg2.connect(self.url, connect_timeout=30)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _answers(self):
        try:
            return self.execute("SELECT 1")
        except psycopg2.OperationalError:
            return False

    def _process_options(self):
        # macOS stops a Postgres that has no valid locale.
        options = super()._process_options() | {"env": os.environ | {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return options

    def _prepare(self):
        postgres, data = server_program("postgres"), self.folder / "data"
        if not data.exists():
            self._create_cluster(postgres.with_name("initdb"), data)
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories="]
        if not self.durable:
            settings.append("fsync=off")
        return [postgres, "-D", data, *(f"--{setting}" for setting in settings)]

    def _create_cluster(self, initdb, data):
        options = self._process_options()
        password_file = self.folder / "password"
        password_file.write_text(self.password)
        if "user" in options:
            for path in (self.folder, password_file):
                os.chown(path, options["user"], options["group"])
        command = [initdb, "-D", data, "-U", "tagtide", "-E", "UTF8", "-A", "scram-sha-256"]
        command += ["--pwfile", password_file, *([] if self.durable else ["--no-sync"])]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
        password_file.unlink()


class Redis(Server):
    """Saves nothing, so a restart also empties it."""

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url)

    def flush(self):
        with self.client() as client:
            client.flushall()

    def _answers(self):
        try:
            with self.client() as client:
                return client.ping()
        except redis.ConnectionError:
            return False

    def _prepare(self):
        settings = self.folder / "redis.conf"
        settings.write_text(
            f'bind 127.0.0.1\nport {self.port}\nrequirepass {self.password}\nsave ""\n'
            "maxmemory-policy noeviction\n"
        )
        return [server_program("redis-server"), settings]
