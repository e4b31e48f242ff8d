"""Running a sweep on local processes or on a Dask cluster."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path

import loky
import pandas as pd

from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, MissingExtraError
from wugsmith.experiments.sweeps.config import read_sweep
from wugsmith.experiments.sweeps.results import Results
from wugsmith.experiments.sweeps.runs import Record, Run, execute
from wugsmith.progress import progress

_THREADS = ("WUGSMITH_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PJRT_NPROC")
_WORKER = dict.fromkeys([*_THREADS, "TQDM_DISABLE"], "1")


def sweep(
    config: StrPath,
    scheduler: str | None = None,
    workers: int | None = None,
    output: StrPath | None = None,
) -> pd.DataFrame:
    """Do the runs of a sweep that this version of wugsmith has not done yet.

    Args:
        config: A TOML file of jobs.
        scheduler: The address of a Dask scheduler. By default the runs are local.
        workers: The number of local processes, with one thread each. By default, one a core.
        output: The folder for the results, in place of the one that the file names.

    Returns:
        A row for each metric of each run. `attrs` counts the runs `done`, `skipped` and `failed`.

    Raises:
        InputError: The file or its data is faulty, or no scheduler answers.
    """
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("workers must be 1 or more, and is only for local sweeps")
    runs, folder = read_sweep(config)
    results = Results(Path(output or folder))
    results.create()
    waiting = [run for run in runs if not results.is_done(run.id)]
    records = _on_cluster(waiting, scheduler) if scheduler else _locally(waiting, workers)
    try:
        with closing(records):  # type: ignore[type-var]
            for record in progress(records, "run", total=len(waiting)):
                results.save(record)
    finally:
        table = results.write_table([run.id for run in runs])
    failed = table.run[table.status == "failed"].nunique()
    counts = {"skipped": len(runs) - len(waiting), "done": len(waiting) - failed, "failed": failed}
    table.attrs = counts | {"folder": str(results.folder)}
    return table


def _locally(runs: Sequence[Run], workers: int | None) -> Iterator[Record]:
    """Each worker is a pool of its own, so that one that is killed fails only its own run."""
    count = min(workers or loky.cpu_count(), max(1, len(runs)))
    idle: queue.SimpleQueue[loky.ProcessPoolExecutor] = queue.SimpleQueue()
    pools = []

    def start() -> loky.ProcessPoolExecutor:
        # The timeout ends a worker whose sweep was killed.
        pools.append(loky.ProcessPoolExecutor(1, timeout=10, env=_WORKER))
        return pools[-1]

    def work(run: Run) -> Record:
        pool = idle.get()
        try:
            return pool.submit(execute, run).result()
        except loky.BrokenProcessPool:
            pool = start()
            return run.failure(InputError("its process died, perhaps for want of memory"))
        finally:
            idle.put(pool)

    for _ in range(count):
        idle.put(start())
    threads = ThreadPoolExecutor(count)
    futures = [threads.submit(work, run) for run in runs]
    try:
        for future in as_completed(futures):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=not all(future.done() for future in futures))


def _on_cluster(runs: Sequence[Run], scheduler: str) -> Iterator[Record]:
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise MissingExtraError("cluster", error.name) from None
    try:
        client = distributed.Client(scheduler, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        futures = {client.submit(execute, run, key=f"wugsmith-{run.id}"): run for run in runs}
        for future in distributed.as_completed(futures, loop=client.loop):
            run = futures.pop(future)
            try:
                record = future.result()
            except Exception as error:
                record = run.failure(error)
            yield record
