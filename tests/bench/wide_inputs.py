"""The logs on which wide.py times the commands, each at any multiple of its usual size."""

import gzip
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# The usual size of each simulated shape.
SHAPES = {
    "short": 2000,
    "hugeui": 2500,
    "hugeraw": 20000,
    "distinct": 5000,
    "people": 50,
    "tasks": 10,
    "files": 500,
}
IMPORT_OPTIONS = {"mouse-tracking": ("--screen", "1680x1050")}


@dataclass
class Input:
    name: str
    write: Callable[[int, Path], Path]  # from the multiple and a folder, to the log
    options: tuple[str, ...] = ()


def renamed_row(row: str, copy: int) -> str:
    """The first two columns of every table name the participant and the session or trial.
    The zeros keep a number a number, and apart from those that the table has."""
    participant, session, rest = row.split(",", 2)
    return f"{participant}000000{copy},{session}000000{copy},{rest}"


def renamed_trace(line: str, copy: int) -> str:
    trace = json.loads(line)
    renamed = {
        key: f"{trace[key]}-{copy}" for key in ("annotation_id", "participant") if key in trace
    }
    return json.dumps(trace | renamed) + "\n"


def write_copies(source: Path, copies: int, folder: Path) -> Path:
    """Each copy has participants and sessions of its own, who do the same as the first."""
    is_table = ".csv" in source.suffixes
    path = folder / source.name.removesuffix(".gz")
    with path.open("w") as log:
        for copy in range(copies):
            with (gzip.open if source.suffix == ".gz" else open)(source, "rt") as lines:
                header = next(lines) if is_table else ""
                log.write("" if copy else header)
                rename = renamed_row if is_table else renamed_trace
                log.writelines(rename(line, copy) if copy else line for line in lines)
    return path


def write_shape(script: Path, shape: str, copies: int, folder: Path) -> Path:
    path = folder / (f"files-{copies}" if shape == "files" else "shape.csv")
    subprocess.run([sys.executable, script, shape, str(copies * SHAPES[shape]), path], check=True)
    return path


def all_inputs(data: Path) -> list[Input]:
    logs = {
        path.name.split(".")[0]: path
        for kind in ("csv", "jsonl")
        for path in data.glob(f"*.{kind}*")
    }
    script = data.parent / "cases" / "growth" / "shapes.py"
    return [
        *(
            Input(name, partial(write_copies, path), IMPORT_OPTIONS.get(name, ()))
            for name, path in sorted(logs.items())
        ),
        *(Input(shape, partial(write_shape, script, shape)) for shape in SHAPES),
    ]
