"""A daemon with one worker, and the means to keep that worker from a job for as long as needed."""

import contextlib

from harness import Daemon, wait_until
from wire import TRIANGLE, lines, request, stat, unfinished_jobs

# Counting the graph "big" takes tens of slices, and the budget holds some tens of HUNGRY jobs.
SCALES = {"cpu": 13, "simt": 10, "gpu": 22}
BUDGETS = {"cpu": "16M", "simt": "4M", "gpu": "16G"}
ONE_UNIT_A_SLICE = {"GQD_TUNING": "slice_us=1"}  # So that a fast host needs no fewer slices.
ENVIRONMENTS = {
    "cpu": ONE_UNIT_A_SLICE | {"OMP_NUM_THREADS": "1"},
    "simt": ONE_UNIT_A_SLICE,
    "gpu": {},
}
LONG = {"graph": "big", "orientation": "id", "strategy": "one-phase"}
HUNGRY = LONG | {"strategy": "two-phase"}  # Holds memory from its first slice to its last.

# Together they are work for tens of seconds, and they are always cancelled.
CROWD = 500
OCCUPYING_PRIORITY = 50


def send_crowd(client, **params):
    """Jobs take slices in turn, so a job of this client and priority now all but stands still."""
    crowd = (request(f"crowd {i}", "triangles", **LONG, **params) for i in range(CROWD))
    client.send_bytes(lines(*crowd))
    client.call("server.stats")  # Answered once the requests before it have become jobs.


class Scheduler:
    def __init__(self, engine):
        flags = ["--workers", "1", "--memory", BUDGETS[engine]]
        self.daemon = Daemon(engine, flags, ENVIRONMENTS[engine])
        self.observer = self.daemon.connect()

    def prepare(self):
        """Builds the derived forms, so that any later growth in memory is a job's own."""
        scale = SCALES[self.daemon.engine]
        self.observer.call("graph.generate", graph="big", kind="kron", scale=scale)
        self.observer.call("graph.load", graph="small", edges=TRIANGLE)
        self.triangles = self.observer.call("triangles", **LONG)["triangles"]
        self.idle_memory = self.memory_once_idle()

    def memory_once_idle(self):
        self.wait_until_idle()
        self.observer.call("triangles", graph="small")  # Its forms may have been evicted.
        return stat(self.observer, "memory", "used")

    def unfinished(self):
        jobs = self.observer.call("job.list")["jobs"]
        return [job for job in jobs if job["state"] in ("queued", "running")]

    def state(self, job):
        return self.observer.call("job.status", job=job)["state"]

    def wait_until_idle(self):
        wait_until(lambda: unfinished_jobs(self.observer) == 0)

    @contextlib.contextmanager
    def occupied(self):
        """Within this, no job below OCCUPYING_PRIORITY gets the worker."""
        with contextlib.closing(self.daemon.connect()) as occupier:
            send_crowd(occupier, priority=OCCUPYING_PRIORITY)
            yield

    def start_stuck_job(self, client):
        """A job that has had a slice and holds memory, but is far from done: (id, job number)."""
        with self.occupied():
            request_id = client.send("triangles", **HUNGRY)
            send_crowd(client)
            job = next(job["job"] for job in self.unfinished() if job["priority"] == 0)
        wait_until(lambda: self.state(job) == "running")
        return request_id, job
