"""Run Postgres, Redis and every process of the Procfile without Docker, until Ctrl-C."""

import os
import secrets
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import click
from dotenv import dotenv_values
from filelock import FileLock, Timeout

from tests.support import CHECKOUT
from tests.support.servers import Postgres, Redis
from tests.support.waiting import free_port, is_listening

PAGES = {"web": "Review page", "flower": "Flower", "metrics": "Metrics"}
RESTART_SECONDS = 5
SETTLING_SECONDS = 60  # A process that fails this early would only fail again.
STOP_SECONDS = 60


def read_procfile() -> dict[str, str]:
    lines = Path(__file__).with_name("Procfile").read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines)


class Process:
    """One line of the Procfile, in a process group of its own."""

    def __init__(self, name: str, command: str, environment: dict[str, str], folder: Path) -> None:
        self.name, self.command, self.environment = name, command, environment
        self.log = folder / f"{name}.log"
        self.start()
        self.settled_at = time.monotonic() + SETTLING_SECONDS

    def start(self) -> None:
        with self.log.open("ab") as output:
            self.child = subprocess.Popen(
                f"exec {self.command}",
                shell=True,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.started = time.monotonic()

    def keep_running(self) -> None:
        code = self.child.poll()
        if (code or 0) > 0 and time.monotonic() < self.settled_at:
            last_words = "\n".join(self.log.read_text().splitlines()[-10:])
            raise click.ClickException(f"{self.name} cannot start. The end of {self.log}:\n{last_words}")
        if code is not None and time.monotonic() - self.started > RESTART_SECONDS:
            self.end_group()
            click.echo(f"{self.name} stopped and is being started again: see {self.log}.", err=True)
            self.start()

    def end_group(self) -> None:
        """A killed worker leaves its children behind."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.child.pid, signal.SIGKILL)


def stop(processes: list[Process]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        process.child.terminate()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.child.wait(deadline - time.monotonic())
        process.end_group()


def lasting_choices(file: Path) -> tuple[str, int, int]:
    """The password and the two servers' ports, the same at each start."""
    if not file.exists():
        file.touch(mode=0o600)
        file.write_text(f"PASSWORD={secrets.token_hex(16)}\nPOSTGRES={free_port()}\nREDIS={free_port()}\n")
    values = dotenv_values(file)
    return str(values["PASSWORD"]), int(str(values["POSTGRES"])), int(str(values["REDIS"]))


def write_exports(file: Path, settings: dict[str, str]) -> None:
    file.touch(mode=0o600)
    file.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in settings.items()))


@click.command(help=__doc__)
@click.option("--folder", type=Path, default=CHECKOUT / ".stack", help="For the data and the logs.")
@click.option("--web-port", "web", default=8000, envvar="WEB_PORT", show_default=True)
@click.option("--flower-port", "flower", default=5555, envvar="FLOWER_PORT", show_default=True)
@click.option("--metrics-port", "metrics", default=9464, envvar="METRICS_PORT", show_default=True)
def main(folder: Path, **ports: int) -> None:
    folder = folder.absolute()
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    stopping: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: stopping.append(received))

    with ExitStack() as started:
        try:
            started.enter_context(FileLock(folder / "lock", blocking=False))
        except Timeout:
            raise click.ClickException(f"A stack already runs in {folder}: stop that one first.") from None
        for name, port in ports.items():
            if is_listening(port):
                variable = f"{name.upper()}_PORT"
                raise click.ClickException(f"Port {port} is in use: choose another with {variable}=NUMBER.")
        password, postgres_port, redis_port = lasting_choices(folder / "servers")
        postgres = started.enter_context(Postgres(folder / "postgres", postgres_port, password))
        redis = started.enter_context(Redis(folder / "redis", redis_port, password))
        if not postgres.execute("SELECT 1 FROM pg_database WHERE datname = 'tagtide'"):
            postgres.create_database("tagtide")

        settings = {"TAGTIDE_DATABASE_URL": postgres.url_of("tagtide"), "TAGTIDE_BROKER_URL": redis.url}
        write_exports(folder / "env", settings)
        environment = (
            os.environ | settings | {f"{name.upper()}_PORT": str(port) for name, port in ports.items()}
        )
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
        # This also shows a wrong setting once instead of in six logs.
        if subprocess.run(["tagtide", "migrate"], env=environment, stdout=subprocess.DEVNULL).returncode:
            sys.exit(1)

        processes: list[Process] = []
        started.callback(stop, processes)
        processes.extend(Process(*line, environment, folder / "logs") for line in read_procfile().items())
        for name, title in PAGES.items():
            click.echo(f"{title:12} http://127.0.0.1:{ports[name]}")
        click.echo(f"{'Logs':12} {folder / 'logs'}")
        click.echo(f"To use it from another terminal: . {shlex.quote(str(folder / 'env'))}\nCtrl-C stops it.")
        while not stopping:
            for server in (postgres, redis):
                server.start()
            for process in processes:
                process.keep_running()
            time.sleep(0.5)


if __name__ == "__main__":
    main()
