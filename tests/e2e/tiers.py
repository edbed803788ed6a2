"""Which tests `make check` and `make test-cluster` run: those marked here as quick and on_ranks."""

import pytest

# The quick tests are the first case of each test function, on the CPU engine, outside these files,
# whose first cases alone take more than about seven seconds.
SLOW_FILES = {
    "cluster",
    "install",
    "service",
    "soak",
    "storage_crash",
    "storage_memory",
    "unpacking",
    "update_memory",
}

# The tests that start a daemon of the harness run again on a cluster, outside these files.
FILES_THAT_RANKS_DO_NOT_CHANGE = {
    # It sets the number of ranks itself.
    "cluster",
    # Only rank 0 has clients and settings,
    *("access", "access_files", "config", "descriptors", "docs", "http", "job_log", "limits"),
    *("gqctl", "gqctl_dot", "gqctl_help", "gqctl_match", "gqctl_rank", "gqctl_terminal"),
    *("c_library", "resident", "wire"),
    # reads and writes their files,
    *("formats", "labels", "misreads", "tables", "unpacking", "untidy_tables", "update_files"),
    "outputs",
    # and keeps the state directory. test_storage.py restores graphs from it to every rank.
    *("storage_crash", "storage_faults"),
}


@pytest.hookimpl(tryfirst=True)  # Before -m selects by the marks.
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    functions_seen = set()
    for item in items:
        file = item.path.stem.removeprefix("test_")
        is_on_cpu = not item.get_closest_marker("gpu") and "simt" not in item.name
        if is_on_cpu and file not in SLOW_FILES and item.function not in functions_seen:
            functions_seen.add(item.function)
            item.add_marker("quick")
        has_daemon = {"engine", "start_daemon"} & set(item.fixturenames)
        if has_daemon and file not in FILES_THAT_RANKS_DO_NOT_CHANGE:
            item.add_marker("on_ranks")
