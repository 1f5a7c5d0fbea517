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
from pathlib import Path

import duckdb

Figures = dict[tuple[str, ...], float]

RTSCOPE = os.environ.get("RTSCOPE", "rtscope")
THREADS = os.cpu_count() or 1
ROUNDS = 7

# Not timed: one number for each test, dependency and path, and every table sorted and narrow.
LAYOUT = """
CREATE MACRO id(suite, own) AS (suite * 10000000 + own)::INTEGER;
CREATE TABLE suite AS FROM 'suite.csv';
CREATE TABLE run AS SELECT suite::UTINYINT AS suite, id(suite, test) AS test, first::SMALLINT AS first,
    until::SMALLINT AS until, duration_ms::INTEGER AS duration_ms FROM 'run.csv' ORDER BY ALL;
CREATE TABLE observation AS SELECT id(suite, path) AS path, id(suite, test) AS test,
    first::SMALLINT AS first, until::SMALLINT AS until FROM 'observation.csv' ORDER BY ALL;
CREATE TABLE path AS SELECT id(suite, dependency) AS dependency, id(suite, path) AS path,
    min(first)::SMALLINT AS first, max(until)::SMALLINT AS until FROM 'observation.csv' GROUP BY ALL ORDER BY ALL;
CREATE TABLE dependency AS SELECT id(suite, dependency) AS dependency, suite::UTINYINT AS suite,
    kind::ENUM('unit', 'test-code', 'library', 'setting') AS kind, id(suite, owner::INTEGER) AS owner
    FROM 'dependency.csv' ORDER BY ALL;
CREATE TABLE crossed AS SELECT id(suite, dependency) AS dependency, edge::SMALLINT AS edge,
    id(suite, path) AS path FROM 'crossed.csv' ORDER BY ALL;
CREATE TABLE entry AS SELECT id(suite, dependency) AS dependency, edge::SMALLINT AS edge
    FROM 'entry.csv' ORDER BY ALL;
CREATE TABLE change AS SELECT DISTINCT id(suite, dependency) AS dependency, edge::SMALLINT AS edge,
    position::SMALLINT AS position,
    (MAP {'file': 1, 'method': 2, 'block': 4, 'edge': 8})[technique]::UTINYINT AS technique
    FROM 'change.csv' ORDER BY ALL;
"""


def lay_out(study: str, folder: Path) -> Path:
    subprocess.run([RTSCOPE, "bench", "flatten", study, folder], check=True)
    database = folder / "flat.duckdb"
    with duckdb.connect(database, config={"file_search_path": str(folder)}) as connection:
        connection.execute(LAYOUT)
    return database


def by_duckdb(database: Path) -> Figures:
    queries = Path(__file__).with_suffix(".sql").read_text()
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
        theirs = by_duckdb(database)
        suites = {key[1] for key in theirs}
        ours = by_rtscope(study, suites)
        for key, value in theirs.items():
            if not math.isclose(ours.get(key, math.nan), value, abs_tol=1e-3):
                sys.exit(f"{key}: {ours.get(key)} by rtscope, {value} by DuckDB")
        rounds = [
            (seconds(lambda: by_rtscope(study, suites)), seconds(lambda: by_duckdb(database))) for _ in range(ROUNDS)
        ]
    own, other = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"{len(theirs)} figures agree, of {len(ours)} that rtscope derives; {THREADS} threads")
    print(f"rtscope {own:.2f} s, DuckDB {duckdb.__version__} {other:.2f} s: {other / own:.1f} times as long")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
