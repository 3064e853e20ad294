"""A game that stalls in one method. Its argument is the path of a GL library."""

import ctypes
import sys
import time

gl = ctypes.CDLL(sys.argv[1])


class World:
    def rebuild(self) -> int:
        total = 0
        for cell in range(1_500_000):
            total += cell % 7
        return total


while True:
    for _ in range(12):
        time.sleep(0.004)
        gl.glXSwapBuffers(None, 0)
    World().rebuild()
