"""A game that stalls in one method. Its argument is the path of a GL library."""

import ctypes
import sys
import time

gl = ctypes.CDLL(sys.argv[1])


class World:
    def rebuild(self) -> int:
        total = 0
        for cell in range(3_000_000):
            total += cell % 7
        return total


def play(frames: int) -> None:
    for _ in range(frames):
        time.sleep(0.004)
        gl.glXSwapBuffers(None, 0)


# No finding counts a stall in the first half second.
play(125)
while True:
    play(12)
    World().rebuild()
