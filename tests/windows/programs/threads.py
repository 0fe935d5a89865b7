"""Threads that queue for Python's own lock, and for one of theirs."""

import threading

total = 0
lock = threading.Lock()


def add(count):
    global total
    for number in range(count):
        with lock:
            total += len(str(number * number))


threads = [threading.Thread(target=add, args=(50_000,)) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(total)
