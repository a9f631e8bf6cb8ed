"""`make stack`, and that docker-compose.yml describes the same processes."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests
import yaml
from dotenv import dotenv_values

from ops.stack import read_procfile
from tests.support import CHECKOUT
from tests.support.waiting import free_port, is_listening, wait_for

SERVICES = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]


@contextmanager
def running_stack(tagtide, folder, ports):
    command = [sys.executable, "-m", "ops.stack", "--folder", folder]
    stack = psutil.Popen(command, cwd=CHECKOUT, env=tagtide.env | {name: str(n) for name, n in ports.items()})
    try:
        wait_for(lambda: stack.poll() is not None or all(map(is_listening, ports.values())), timeout=300)
        assert stack.poll() is None
        tagtide.env |= dotenv_values(folder / "env")
        yield stack
    finally:
        started = stack.children(recursive=True) if stack.poll() is None else []
        stack.send_signal(signal.SIGINT)
        code = stack.wait(180)
    assert code == 0
    assert [process for process in started if is_alive(process)] == []


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def beats(stack):
    return [child for child in stack.children() if is_alive(child) and child.cmdline()[-1:] == ["beat"]]


def is_healthy(tagtide):
    return subprocess.run(["tagtide", "doctor"], env=tagtide.env).returncode == 0


def test_stack_does_a_backfill_in_view_of_flower_and_keeps_it(tagtide, youtube, page):
    ports = {name: free_port() for name in ("WEB_PORT", "FLOWER_PORT", "METRICS_PORT")}
    web, flower, metrics = (f"http://127.0.0.1:{port}" for port in ports.values())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # Root runs Postgres as another user.
        with running_stack(tagtide, folder, ports) as stack:
            wait_for(lambda: is_healthy(tagtide), "doctor to find nothing", timeout=300)
            tagtide("backfill", "@crumb")
            assert "Crumb" in requests.get(web, timeout=60).text
            assert 'tagtide_videos{state="done"} 12.0' in requests.get(metrics, timeout=60).text

            page.goto(f"{flower}/tasks")
            page.locator("tr", has_text="merge_lists").filter(has_text="Crumb").first.wait_for()
            shown = page.content()
            page.goto(flower)
            page.get_by_text("compute@").first.click()
            page.get_by_text("broker_url").wait_for(state="attached")
            shown += page.content() + "".join(log.read_text() for log in folder.glob("logs/*"))
            for secret in (youtube.api_key, dotenv_values(folder / "servers")["PASSWORD"], "deep flavour"):
                assert secret not in shown

            (first,) = beats(stack)
            os.kill(first.pid, signal.SIGKILL)
            wait_for(lambda: set(beats(stack)) - {first}, "beat to be started again")

        with running_stack(tagtide, folder, ports):
            assert json.loads(tagtide("status", "--json"))["done"] == 12


def test_compose_runs_the_procfile():
    def without_addresses(words):
        return words[: next((n for n, word in enumerate(words) if word in ("--host", "--port")), None)]

    procfile = {name: without_addresses(line.split()[1:]) for name, line in read_procfile().items()}
    compose = {
        name: without_addresses(service["command"])
        for name, service in SERVICES.items()
        if "build" in service
    }
    assert compose == procfile | {"migrate": ["migrate"]}


def test_compose_is_closed_by_default():
    for name, service in SERVICES.items():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        assert "healthcheck" in service or name == "migrate"
        for variable, value in service["environment"].items():
            assert ":?" in value or variable in ("TAGTIDE_HOME", "POSTGRES_USER"), f"{variable} has a default"
