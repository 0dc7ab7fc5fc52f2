"""Reads the command's file, and `info`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import pandas as pd

from ... import describe
from ..._advice import Omission, Refusal
from ...data import Events, Graph
from ...io import read, read_attributes, read_events
from ...io.description import Summary
from ...io.options import Options
from ..terminal import say
from .output import files_of, save
from .scheduler import cluster_client, stays_on_cluster


def read_input(reader: Callable[..., Any], arguments: Namespace, **defaults: Any) -> Any:
    options = {
        field.name: getattr(arguments, field.name) for field in fields(Options) if field.name in arguments
    }
    data = reader(files_of(arguments), **defaults | options)
    if arguments.command != "info":
        if summary := [note for note in data.notes if isinstance(note, Summary)]:
            say(f"triadic: read as {'; '.join(summary)}", sys.stderr)
        for note in data.notes:
            if isinstance(note, Omission):
                say(f"triadic: {note}", sys.stderr)
    return data


def read_for_cluster(reader: Callable[..., Any], arguments: Namespace, client: Any) -> Any:
    """A Parquet folder is read by the workers. Anything else is read here, and sent to them."""
    if stays_on_cluster(arguments):
        return read_input(lambda paths, **options: read_events(*paths, client=client, **options), arguments)
    return read_input(reader, arguments)


def attributes_of(arguments: Namespace, data: Events | Graph) -> pd.DataFrame | None:
    """Return the table of `--attributes`, indexed by the data's nodes, if one was given."""
    return read_attributes(arguments.attributes, data) if arguments.attributes else None


def info(arguments: Namespace) -> None:
    if arguments.output and stays_on_cluster(arguments):
        raise ValueError(
            "a Parquet folder stays on the cluster, so it cannot be saved; leave out --scheduler"
        )
    with cluster_client(arguments) as client:
        data = read_for_cluster(read, arguments, client)
        for note in data.notes:
            say(f"{'read as':<18}{note}")
        if (attributes := attributes_of(arguments, data)) is not None:
            say(f"{'attributes':<18}{describe.attributes(attributes)}")
        try:
            facts = describe.facts(data, arguments.jobs, client)
        except Refusal as refusal:
            # This is where users look to see how large their events are.
            facts = describe.as_text(data.summary()) | {"triangles": f"not counted: {refusal}"}
        for name, value in facts.items():
            say(f"{name:<18}{value}")
        title = "first events" if isinstance(data, Events) else "first edges"
        for position, line in enumerate(describe.first_few(data)):
            say(f"{'' if position else title:<18}{line}")
    save(data, arguments)
