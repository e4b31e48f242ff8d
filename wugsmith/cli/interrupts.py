"""Making Ctrl-C stop a command soon, whatever it is doing.

Python acts on Ctrl-C only between two of its own steps, and then waits for its threads. One call
of a compiled loop can take many seconds, so a thread of our own listens too.
"""

import os
import signal
import socket
import threading
import time

_PATIENCE = 1.2  # Seconds in which a command may tidy up and end by itself.
_INTERRUPTED = 130  # The exit status that shells give such a command.
_wants_to_finish = threading.Event()


def watch() -> None:
    """From now on, end the process if it outlasts Ctrl-C."""
    ours, pythons = socket.socketpair()
    pythons.setblocking(False)
    signal.set_wakeup_fd(pythons.detach())  # Python writes each signal's number there at once.
    threading.Thread(target=_listen, args=(ours,), daemon=True).start()


def let_finish() -> None:
    """For a command that saves its work after Ctrl-C. It takes a second one to cut that short."""
    _wants_to_finish.set()


def _listen(signals: socket.socket) -> None:
    _wait_for_interrupt(signals)
    if _wants_to_finish.is_set():
        _wait_for_interrupt(signals)
    time.sleep(_PATIENCE)
    os._exit(_INTERRUPTED)


def _wait_for_interrupt(signals: socket.socket) -> None:
    while signals.recv(1) != bytes([signal.SIGINT]):
        pass
