"""Importing logs of many shapes, each at two sizes, beside `sqlite3 .import` of the same rows."""

import csv
import gzip
import json
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta, timezone
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from harness import Bench, in_turn, timed
from terminal import Terminal

SLACK = 1.3
LARGER = 5
Row = list[str]


def funnel(bench: Bench, copies: int) -> Iterator[Row]:
    """The header, and then the rows. Each copy's people and visits have names of their own."""
    with gzip.open(bench.data / "funnel.csv.gz", "rt", newline="") as file:
        header, *rows = csv.reader(file)
    yield header
    for copy in range(copies):
        suffix = f"-{copy}" if copy else ""
        yield from ([who + suffix, visit + suffix, *rest] for who, visit, *rest in rows)


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def long_sessions(bench: Bench, copies: int, folder: Path) -> None:
    header, _, rows = bench.log.read_bytes().rstrip().partition(b"\n")
    with (folder / "log.csv").open("wb") as file:
        file.write(header + b"\n" + rows)
        for copy in range(1, copies):
            file.write((b"\n" + rows).replace(b"\n", b"\n%d-" % copy))


def short_sessions(bench: Bench, copies: int, folder: Path) -> None:
    write_csv(folder / "log.csv", funnel(bench, copies))


def interleaved(bench: Bench, copies: int, folder: Path) -> None:
    """A visit starts each second, and the rows are in order of time, as a server logs them."""
    header, *rows = funnel(bench, copies)
    for number, (_, visit) in enumerate(groupby(rows, key=lambda row: row[:2])):
        for row in visit:
            row[2] = str(1_700_000_000 + number + int(row[2]))
    write_csv(folder / "log.csv", [header, *sorted(rows, key=lambda row: row[2])])


def wide_rows(bench: Bench, copies: int, folder: Path) -> None:
    """Forty more columns, of numbers and words that change from row to row."""
    rows = islice(funnel(bench, copies), 100_000 * copies + 1)
    header = next(rows) + [f"detail_{k}" for k in range(40)]
    wide = (
        row + [f"item{i * k % 97}" if k % 2 else str(i * k % 9973 / 10) for k in range(1, 41)]
        for i, row in enumerate(rows)
    )
    write_csv(folder / "log.csv", [header, *wide])


def typing_pieces(bench: Bench, count: int) -> Iterator[tuple[Row, list[Row]]]:
    """The header and a hundred rows of the typing data, `count` times."""
    with bench.log.open(newline="") as file:
        rows = csv.reader(file)
        header = next(rows)
        yield from ((header, list(islice(rows, 100))) for _ in range(count))


def small_files(bench: Bench, copies: int, folder: Path) -> None:
    for number, (header, rows) in enumerate(typing_pieces(bench, 2000 * copies)):
        own = ([f"p{number}", f"s{number}", "copy", str(90 * i), *row[4:]] for i, row in enumerate(rows))
        write_csv(folder / f"{number:05}.csv", [header, *own])


def one_session(bench: Bench, copies: int, folder: Path) -> None:
    for number, (header, rows) in enumerate(typing_pieces(bench, 2000 * copies)):
        own = (["p", "s", "copy", str(90 * i), *row[4:]] for i, row in enumerate(rows, 100 * number))
        write_csv(folder / f"{number:05}.csv", [header, *own])


def json_lines(bench: Bench, copies: int, folder: Path) -> None:
    rows = funnel(bench, copies)
    header = next(rows)
    with (folder / "log.jsonl").open("w") as file:
        file.writelines(json.dumps(dict(zip(header, row))) + "\n" for row in rows)


def xes(bench: Bench, copies: int, folder: Path) -> None:
    start = datetime(2024, 1, 1, tzinfo=timezone.utc)
    with (folder / "log.xes").open("w") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<log>\n')
        for (who, visit), rows in groupby(islice(funnel(bench, copies), 1, None), key=lambda row: row[:2]):
            file.write(f'<trace><string key="concept:name" value="{who}{visit}"/>\n')
            file.writelines(
                f'<event><string key="concept:name" value="{row[3]}"/><date key="time:timestamp" '
                f'value="{(start + timedelta(seconds=int(row[2]))).isoformat()}"/></event>\n'
                for row in rows
            )
            file.write("</trace>\n")
        file.write("</log>\n")


def rrweb(_: Bench, copies: int, folder: Path) -> None:
    """A list that gains a button and has it clicked, again and again."""
    page = {"type": 0, "id": 1, "childNodes": [{"type": 2, "id": 2, "tagName": "body", "childNodes": []}]}
    events = [(4, {"href": "https://a.test/", "width": 800, "height": 600}), (2, {"node": page})]
    for node in range(10, 60_000 * copies, 2):
        text = {"type": 3, "id": node + 1, "textContent": f"Item {node % 50}"}
        button = {"type": 2, "id": node, "tagName": "button", "attributes": {}, "childNodes": [text]}
        events.append((3, {"source": 0, "adds": [{"parentId": 2, "nextId": None, "node": button}]}))
        events.append((3, {"source": 1, "positions": [{"x": node % 800, "y": k, "timeOffset": 0} for k in range(5)]}))
        events.append((3, {"source": 2, "type": 2, "id": node, "x": node % 800, "y": 5}))
    records = [{"type": kind, "data": data, "timestamp": 17 * 10**11 + 99 * i} for i, (kind, data) in enumerate(events)]
    (folder / "log.json").write_text(json.dumps(records))


class Shape(NamedTuple):
    name: str
    write: Callable[[Bench, int, Path], None]
    target: float | None  # times the peer's speed; None where the peer cannot read the format


SHAPES = (
    Shape("long sessions", long_sessions, 3),
    Shape("short sessions", short_sessions, 1.5),
    Shape("interleaved sessions", interleaved, 1.5),
    Shape("wide rows", wide_rows, 1.5),
    Shape("small files", small_files, 1.5),
    Shape("one session in many files", one_session, 1.5),
    Shape("JSON Lines", json_lines, None),
    Shape("XES", xes, None),
    Shape("rrweb", rrweb, None),
)


def into_fresh(workspace: Path, command: list[str], script: str = "") -> float:
    workspace.unlink(missing_ok=True)
    return timed(lambda: subprocess.run(command, input=script, text=True, check=True, capture_output=True))


def time_shape(bench: Bench, shape: Shape, copies: int) -> float:
    """Returns our seconds. The peer runs one `.import` for each file, in one shell."""
    folder, workspace = bench.folder / "logs", bench.folder / "fresh.db"
    folder.mkdir()
    shape.write(bench, copies, folder)
    files = sorted(folder.iterdir())
    script = "".join(f".import --csv {'--skip 1' * bool(i)} {file} events\n" for i, file in enumerate(files))

    def ours() -> float:
        return into_fresh(workspace, [bench.actlex, "-w", str(workspace), "import", str(folder)])

    size = f"{len(files):,} files, " * (len(files) > 1) + f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB"
    if shape.target is None:
        seconds = statistics.median(ours() for _ in range(3))
        print(f"{shape.name}, {size}: {seconds:.3f} s", flush=True)
    else:
        seconds, peer = in_turn(ours, lambda: into_fresh(workspace, ["sqlite3", str(workspace)], script))
        line = f"{shape.name}, {size}: actlex {seconds:.3f} s, sqlite3 {peer:.3f} s, {peer / seconds:.2f}x"
        line += f" (target {shape.target}x)"
        if len(files) > 1:
            batched = into_fresh(workspace, ["sqlite3", str(workspace)], f"BEGIN;\n{script}COMMIT;\n")
            line += f"; sqlite3 in one transaction {batched:.3f} s, {batched / seconds:.2f}x"
        bench.judge(peer >= shape.target * seconds, line)
    shutil.rmtree(folder)
    return seconds


def imports(bench: Bench) -> None:
    for shape in SHAPES:
        small, large = time_shape(bench, shape, 1), time_shape(bench, shape, LARGER)
        bench.judge(large <= SLACK * LARGER * small, f"  {LARGER}x the data takes {large / small:.1f}x the time")


def many_sessions(bench: Bench) -> None:
    log, workspace = bench.folder / "many.csv", bench.folder / "many.db"
    write_csv(log, funnel(bench, 50))
    (row,), seconds, megabytes = bench.measure(workspace, "import", str(log))
    bench.judge(
        megabytes < 300,
        f"{row['events']:,} events in {row['sessions']:,} sessions: import {seconds:.1f} s in "
        f"{megabytes:.0f} MB (target 300 MB)",
    )
    starts = []
    for _ in range(3):
        with Terminal([bench.actlex, "-w", str(workspace)]) as terminal:
            starts.append(terminal.seconds_until(b"c10"))
    bench.judge(max(starts) < 0.2, f"  first screen: worst {1000 * max(starts):.0f} ms (target 200 ms)")
    log.unlink()
    workspace.unlink()
