#!/usr/bin/env python3
"""Times rtscope and DuckDB as each derives the same measures of a made-up study.

Usage: deriving.py STUDY. It needs the package duckdb, and $RTSCOPE built with the feature bench.
"""

import csv
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

Figures = dict[tuple[str, ...], float]

RTSCOPE = os.environ.get("RTSCOPE", "rtscope")
THREADS = os.cpu_count() or 1
ROUNDS = 7
LAYOUTS = ("flat", "paths")


def sql(name: str) -> str:
    return (Path(__file__).with_suffix("") / f"{name}.sql").read_text()


def lay_out(study: str, folder: Path) -> Path:
    subprocess.run([RTSCOPE, "bench", "flatten", study, folder], check=True)
    database = folder / "flat.duckdb"
    with duckdb.connect(database, config={"file_search_path": str(folder)}) as connection:
        connection.execute(sql("layout"))
    return database


def by_duckdb(database: Path, layout: str) -> Figures:
    queries = sql(layout) + sql("measures")
    with duckdb.connect(database, read_only=True, config={"threads": THREADS}) as connection:
        return {row[:-1]: row[-1] for row in connection.execute(queries).fetchall()}


def by_rtscope(study: str, suites: set[str]) -> Figures:
    command = [RTSCOPE, "report", "measures", "--study", study, "--suite", ",".join(suites), "--format", "csv"]
    threads = {**os.environ, "RAYON_NUM_THREADS": str(THREADS)}
    lines = subprocess.check_output(command, env=threads, text=True).splitlines()
    return {tuple(row[:-1]): float(row[-1]) for row in csv.reader(lines[1:]) if row[-1][:1].isdigit()}


def seconds(work: Callable[[], Figures]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main(study: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = lay_out(study, Path(folder))
        theirs = [by_duckdb(database, layout) for layout in LAYOUTS]
        suites = {key[1] for key in theirs[0]}
        ours = by_rtscope(study, suites)
        for key, value in (figure for figures in theirs for figure in figures.items()):
            if not math.isclose(ours.get(key, math.nan), value, abs_tol=1e-3):
                sys.exit(f"{key}: {ours.get(key)} by rtscope, {value} by DuckDB")
        ways = [partial(by_rtscope, study, suites), *(partial(by_duckdb, database, it) for it in LAYOUTS)]
        rounds = [[seconds(way) for way in ways] for _ in range(ROUNDS)]
    own, *others = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"{len(theirs[0])} figures agree, of {len(ours)} that rtscope derives; {THREADS} threads")
    print(f"rtscope: {own:.2f} s")
    for layout, other in zip(LAYOUTS, others, strict=True):
        print(f"DuckDB {duckdb.__version__}, {layout}: {other:.2f} s, {other / own:.1f} times as long")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
