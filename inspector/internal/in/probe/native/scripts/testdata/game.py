"""Stalls for ever in the function that its argument names, once it has printed a line."""
import sys
import threading
import time


class World:
    def spin(self):
        print(flush=True)
        while True:
            pass


def sleep():
    print(flush=True)
    time.sleep(1000)


def größe_計算():
    print(flush=True)
    yield time.sleep(1000)


def other_thread():
    time.sleep(1000)


def main(stall):
    threading.Thread(target=other_thread, daemon=True).start()
    if stall == "spin":
        World().spin()
    if stall == "sleep":
        sleep()
    list(größe_計算())


main(sys.argv[1])
