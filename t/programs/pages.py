"""Faults 6,000 pages under `heavy` and 2,000 under `light`."""
import mmap


def touch(count):
    pages = mmap.mmap(-1, count * mmap.PAGESIZE)
    for offset in range(0, len(pages), mmap.PAGESIZE):
        pages[offset] = 1


def heavy():
    touch(6000)


def light():
    touch(2000)


heavy()
light()
