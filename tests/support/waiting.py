"""Waiting for a condition, and for a port to listen on."""

import random
import socket
import time

# Below the ports that Linux and macOS give to outgoing connections, so none is taken during a restart.
PORTS = range(20_000, 32_000)


def free_port():
    for port in random.SystemRandom().sample(PORTS, 100):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError("No loopback port is free.")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, what="the condition", timeout=120, interval=0.1):
    """The first true value of `condition()`. The default timeout allows for a loaded machine."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} seconds for {what}.")
        time.sleep(interval)
    return value
