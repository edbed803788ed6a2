"""Connections of other users. The numbers need no accounts: the kernel vouches for any."""

import os

import pytest
from harness import Client

ALICE, BOB, CAROL = 61001, 61002, 61003
CLIENTS, ADMINS = 61100, 61101

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


def connect_as(daemon, uid, gid=None, groups=(CLIENTS,)):
    """A child connects the socket as that user, and so it stays once the child has gone."""

    def connect(end, path):
        if not (child := os.fork()):
            status = 255
            try:
                os.setgroups(groups)
                os.setgid(uid if gid is None else gid)
                os.setuid(uid)
                status = end.connect_ex(path)
            finally:
                os._exit(status)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            end.close()
            raise OSError(status, os.strerror(status))

    daemon.clients.append(Client(daemon.socket_path, connect))
    return daemon.clients[-1]


def open_to_users(start_daemon, *flags, engine="cpu", env=None, **cluster):
    """A daemon that the group CLIENTS can reach."""
    daemon = start_daemon(engine, "--socket-group", str(CLIENTS), *flags, env=env, **cluster)
    os.chmod(daemon.directory.name, 0o755)
    return daemon


def usage(client, name):
    return client.call("server.stats")["user"][name]


def job_numbers(client):
    return [job["job"] for job in client.call("job.list")["jobs"]]
