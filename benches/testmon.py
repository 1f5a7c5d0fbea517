#!/usr/bin/env python3
"""Compares rtscope with pytest-testmon over the same commits of a Python project.

    benches/testmon.py REPOSITORY --last 100 --install pytest-cov

It prints the CPU time of each, and how many tests each selects after the first commit. Installing is
not timed: testmon gets one environment beforehand, and rtscope collects twice, the first time with an
audit. That audit also shows which tests testmon misses.
"""

import argparse
import csv
import io
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

# A pytest plugin that lists the tests that run.
LISTER = """
import os

def pytest_runtest_logstart(nodeid):
    with open(os.environ["TESTS_RUN"], "a") as file:
        print(nodeid, file=file)
"""

# A commit's number, counted from 1, and the name of a test.
Selection = set[tuple[int, str]]


def run(*command: object, **options: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, **options).stdout


def cpu_seconds() -> float:
    """What all processes have used that this one has waited for, with those that they have waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def table(rtscope: str, study: Path, *command: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(run(rtscope, *command, "--study", study, "--format", "csv", check=True))))


def measure_testmon(options: argparse.Namespace, commits: list[str], folder: Path) -> tuple[float, Selection]:
    clone, python, listed = folder / "clone", folder / "environment/bin/python", folder / "tests-run"
    run("git", "clone", "--quiet", options.repository, clone, check=True)
    run("git", "checkout", "--quiet", commits[-1], cwd=clone, check=True)
    run(sys.executable, "-m", "venv", folder / "environment", check=True)
    run(python, "-m", "pip", "install", "--quiet", "pytest-testmon", *options.install, "-e", clone, check=True)
    (folder / "lister.py").write_text(LISTER)
    variables = {**os.environ, **dict(each.split("=", 1) for each in options.set)}
    variables.update(PYTHONPATH=str(folder), TESTS_RUN=str(listed))
    # rtscope keeps compiled files too.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)

    seconds, selected = 0.0, set()
    for number, commit in enumerate(commits, start=1):
        run("git", "checkout", "--quiet", "--force", commit, cwd=clone, check=True)
        listed.write_text("")
        before = cpu_seconds()
        run(python, "-m", "pytest", "--testmon", "-p", "lister", cwd=clone, env=variables)
        seconds += cpu_seconds() - before
        selected |= {(number, test) for test in listed.read_text().splitlines() if number > 1}
    return seconds, selected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--last", default="30", help="how many commits")
    parser.add_argument("--until", default="HEAD", help="the last commit")
    parser.add_argument("--install", nargs="*", default=[], help="the libraries that the tests need, for testmon")
    parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE", help="variables for testmon's tests")
    parser.add_argument("--rtscope", default=os.environ.get("RTSCOPE", "rtscope"))
    parser.add_argument("--audited", type=Path, help="keep the audited study in this file, or go on with that")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        audited, timed = options.audited or folder / "audited.db", folder / "timed.db"
        collect = [options.rtscope, "collect", options.repository, "--last", options.last, "--until", options.until]
        run(*collect, "--study", audited, "--verify", check=True)
        own_seconds = timed_collection([*collect, "--study", timed])
        rows = table(options.rtscope, timed, "report", "commits")
        commits = list(dict.fromkeys(row["commit"] for row in rows))
        seconds, by_testmon = measure_testmon(options, commits, folder)

        def selection(study: Path, *command: str) -> Selection:
            pairs = {(commits.index(row["commit"]) + 1, row["test"]) for row in table(options.rtscope, study, *command)}
            return {(number, test) for number, test in pairs if number > 1}

        by_method = selection(timed, "select", "--technique", "method")
        affected = selection(audited, "report", "affected", "--suite", "mwt")

    print(f"CPU seconds: rtscope {own_seconds:.1f}, testmon {seconds:.1f}, ratio {own_seconds / seconds:.2f}")
    print(f"Selected: method {len(by_method)}, testmon {len(by_testmon)}, both {len(by_method & by_testmon)}")
    print(f"Affected: {len(affected)}, of which method misses {len(affected - by_method)}", end="")
    print(f" and testmon {len(affected - by_testmon)}")


def timed_collection(command: list[object]) -> float:
    before = cpu_seconds()
    run(*command, check=True)
    return cpu_seconds() - before


if __name__ == "__main__":
    main()
