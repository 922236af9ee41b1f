"""Running a sweep on a Dask cluster.

Each worker runs one long Dask task, with an event loop, a fork server and its models. The driver
feeds the workers small shards of jobs, and they ask it before each paid call and report each
result. All of it passes through the scheduler, so no worker needs a route to the driver.
"""
