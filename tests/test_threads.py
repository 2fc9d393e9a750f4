"""Sharing tasks between threads."""

import hashlib
import threading

from lifeloom.runtime.threads import run_tasks


class UnsafeCounter:
    """An iterator that lets other threads run in mid-step, as any iterator does without the GIL."""

    def __init__(self, stop):
        self.number, self.stop = 0, stop

    def __iter__(self):
        return self

    def __next__(self):
        number = self.number
        hashlib.sha256(bytes(2**16))  # Hashing this much releases the GIL.
        if number >= self.stop:
            raise StopIteration
        self.number = number + 1
        return number


def test_each_task_is_handed_out_once():
    done, all_started = [[] for _ in range(4)], threading.Barrier(4, timeout=60)

    def work(thread, task):
        if not done[thread]:
            all_started.wait()
        done[thread].append(task)

    run_tasks(work, UnsafeCounter(2000), 4)
    assert done[0][0] == 0
    assert sorted(task for tasks in done for task in tasks) == list(range(2000))
