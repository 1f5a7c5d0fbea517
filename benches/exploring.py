#!/usr/bin/env python3
"""Times the explorer from outside, in a pseudo-terminal of 160 by 48 cells, on Linux.

Usage: exploring.py STUDY... It needs the package pyte, and takes the program from $RTSCOPE.
"""

import fcntl
import os
import pty
import random
import select
import statistics
import struct
import sys
import termios
import time
from pathlib import Path

import pyte

COLUMNS, ROWS = 160, 48
# ratatui hides the cursor at the end of each frame, even of one that changes nothing.
FRAME_END = b"\x1b[?25l"
REPEAT_SECONDS = 1 / 30
VIEWS = {"2": 2, "3": 4, "4": 4, "5": 3, "6": 4, "7": 3, "8": 4, "9": 3, "1": 4}


class Explorer:
    def __init__(self, study: str) -> None:
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.began = time.perf_counter()
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
            os.execvp(os.environ.get("RTSCOPE", "rtscope"), ["rtscope", study])

    def frames(self, began: float) -> tuple[float, float]:
        """Milliseconds until the next frame, and until one that waits for nothing."""
        times: list[float] = []
        while not times or self.is_waiting():
            output = os.read(self.terminal, 1 << 20)
            while not output.endswith(FRAME_END):
                output += os.read(self.terminal, 1 << 20)
            times.append(1000 * (time.perf_counter() - began))
            self.stream.feed(output)
        return times[0], times[-1]

    def is_waiting(self) -> bool:
        def line(row: int) -> str:
            return "".join(self.screen.buffer[row][column].data for column in range(COLUMNS))

        return "Working…" in line(ROWS - 1) or line(2).startswith(" Reading ")

    def press(self, key: str, pause: float) -> tuple[float, float]:
        while select.select([self.terminal], [], [], pause)[0]:
            self.stream.feed(os.read(self.terminal, 1 << 20))
        began = time.perf_counter()
        os.write(self.terminal, key.encode())
        return self.frames(began)

    def cpu_ms(self) -> float:
        threads = Path(f"/proc/{self.process}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6

    def peak_mb(self) -> float:
        return int(Path(f"/proc/{self.process}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        os.close(self.terminal)
        os.waitpid(self.process, 0)


def summary(name: str, keys: list[tuple[float, float]]) -> str:
    def spread(times: tuple[float, ...]) -> str:
        quick = 100 * sum(it <= 16 for it in times) / len(times)
        return f"{quick:.1f}% within 16 ms (median {statistics.median(times):.1f}, most {max(times):.0f})"

    drawn, complete = zip(*keys, strict=True)
    return f"  {name}, {len(keys)} keys: drawn {spread(drawn)}; complete {spread(complete)}"


def measure(study: str) -> None:
    openings = []
    for _ in range(5):
        explorer = Explorer(study)
        openings.append((*explorer.frames(explorer.began), explorer.peak_mb()))
        explorer.close()
    first, complete, memory = (statistics.median(each) for each in zip(*openings, strict=True))
    print(f"{study}: {Path(study).stat().st_size / 1e6:.1f} MB")
    print(f"  first frame {first:.0f} ms, complete Overview {complete:.0f} ms and {memory:.0f} MB")

    explorer = Explorer(study)
    explorer.frames(explorer.began)
    # The fourth suite of the third project is the largest.
    for key in "2ppsss":
        explorer.press(key, 0.05)
    print(summary("stepping, held", [explorer.press(key, REPEAT_SECONDS / 2) for key in ("]" * 98 + "[" * 98) * 2]))
    chance = random.Random(2016)
    tour = ""
    for digit, views in VIEWS.items():
        looks = ("".join(chance.choices("jjjjjjkkllh", k=20)) + "tt" for _ in range(views))
        tour += digit + "v".join(looks)
    print(summary("every view", [explorer.press(key, 0.005) for key in tour]))
    # The longest table, of the tests of that largest suite, is sorted and filtered. Then a test is looked for.
    for key in "4v/\r":
        explorer.press(key, 0.05)
    typed = "ooolooo/test12\x7f\x7f\r" + "fTest123\x7f\x7f\r"
    print(summary("sorting, filtering, finding", [explorer.press(key, 0.05) for key in typed]))
    time.sleep(1)
    before = explorer.cpu_ms()
    time.sleep(10)
    print(f"  at most {explorer.peak_mb():.0f} MB; idle for 10 s, {explorer.cpu_ms() - before:.1f} ms of CPU")
    explorer.close()


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        measure(path)
