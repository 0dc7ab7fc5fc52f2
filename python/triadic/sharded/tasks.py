"""The three things asked of Dask: keep results on the workers, reduce them, and shuffle."""

import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from .._parallel import share, threads_of

#: A result to come, as Dask's `Delayed` or `Future`.
Task = Any

#: A step of a reduction joins this many results.
FAN_IN = 8


def task(function: Callable[..., Any], *inputs: Task, **values: Any) -> Task:
    """Plan `function(*inputs, **values)`. Inputs are tasks, or lists of them."""
    from dask.delayed import delayed

    return delayed(partial(function, **values))(*inputs)


def reduced(tasks: Sequence[Task], join: Callable[[Any], Any]) -> Task:
    """Plan to join the results as a tree, in a fixed order."""
    while len(tasks) > 1:
        tasks = [task(join, list(tasks[start : start + FAN_IN])) for start in range(0, len(tasks), FAN_IN)]
    return tasks[0]


def exchange(senders: Sequence[Task], n_receivers: int) -> list[Task]:
    """Each sender gives packets by receiver. Plan each receiver's list of them, in the senders' order.

    A packet is one row in Dask's shuffle, which buffers on disk and starts again if a worker is lost.
    """
    from dask import dataframe

    frames = [task(_pack, packets, sender=sender) for sender, packets in enumerate(senders)]
    frame = dataframe.from_delayed(frames, _pack({}, 0), verify_meta=False)
    divisions = [*range(n_receivers), n_receivers - 1]
    return [task(_unpack, part) for part in frame.set_index("receiver", divisions=divisions).to_delayed()]


def _pack(packets: Mapping[int, Any], sender: int) -> pd.DataFrame:
    contents = pa.array(map(pickle.dumps, packets.values()), pa.large_binary())
    receivers = pd.Series(list(packets), dtype="int64")
    return pd.DataFrame(
        {"receiver": receivers, "sender": sender, "packet": pd.arrays.ArrowExtensionArray(contents)}
    )


def _unpack(frame: pd.DataFrame) -> list[Any]:
    return list(map(pickle.loads, frame.sort_values("sender").packet))


class Cluster:
    def __init__(self, client: Any) -> None:
        self.client, self.n_threads = client, threads_of(client)

    def keep(self, tasks: Iterable[Task]) -> list[Task]:
        """Start the tasks. Their results stay on the workers for as long as these futures live."""
        if self.client.status != "running":
            raise ValueError("the Dask client that held these events is closed; read them again")
        return list(self.client.compute(list(tasks)))

    def get(self, tasks: Iterable[Task]) -> list[Any]:
        return list(self.client.gather(self.keep(tasks)))

    def fold(self, tasks: Sequence[Task], join: Callable[[Any], Any]) -> Any:
        return self.get([reduced(tasks, join)])[0]

    def share(self, value: Any) -> Task:
        return share(self.client, value)
