"""Values of GQD_TUNING under which a small graph takes every path of a decomposition."""

# With lists so dear, it is planned as a large one is.
DEAR = "list_price_percent=300000"
ON_GPU = [
    "",
    f"{DEAR},team_sizes=1,borrows_kernels=0",
    f"{DEAR},team_sizes=2,near_table_bytes=2,slice_us=300",
    f"{DEAR},team_sizes=4,near_table_bytes=2,own_table_bytes=2",
]
TUNINGS = {"cpu": ["", DEAR, f"{DEAR},slice_us=20", DEAR], "simt": ON_GPU, "gpu": ON_GPU}
TURNS = range(len(ON_GPU))
