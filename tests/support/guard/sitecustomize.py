"""Keeps a Python process on loopback. Python runs this at start-up when its folder is on PYTHONPATH."""

import ipaddress
import sys

LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
SENDS = {"socket.connect", "socket.sendto", "socket.sendmsg"}


def is_local(host):
    if host in (None, "", "localhost", b"localhost"):
        return True
    try:
        address = ipaddress.ip_address(host.decode() if isinstance(host, bytes) else host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def refuse_other_hosts(event, arguments):
    if event in LOOKUPS:
        host = arguments[0]
    elif event in SENDS and isinstance(arguments[1], tuple):  # A Unix socket's address is a path.
        host = arguments[1][0]
    else:
        return
    if not is_local(host):
        raise PermissionError(f"Tests may reach only loopback, not {host}.")


sys.addaudithook(refuse_other_hosts)
