import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")

PROGRAM = """
import hashlib, signal, time
from wugsmith.cli import interrupts
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupts.watch()
{}
"""


def interrupted(code):
    """The exit status, and what the code printed after its first line."""
    line = [sys.executable, "-c", PROGRAM.format(code)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            return process.wait(timeout=60), process.stdout.read()
        finally:
            process.kill()


def test_a_command_that_waits_for_a_compiled_loop_is_ended():
    status, _ = interrupted(
        "import threading\n"
        "hours = ('sha512', b'a', b'b', 2**31 - 1, 6400)\n"
        "threading.Thread(target=hashlib.pbkdf2_hmac, args=hours).start()\n"
        "print(flush=True)\n"
        "hashlib.pbkdf2_hmac(*hours)"
    )
    assert status == 130


def test_a_command_that_saves_its_work_may_finish():
    outcome = interrupted(
        "interrupts.let_finish()\n"
        "interrupts._PATIENCE = 0\n"
        "try:\n    print(flush=True); time.sleep(60)\n"
        "except KeyboardInterrupt:\n    time.sleep(0.3); print('saved')"
    )
    assert outcome == (0, "saved\n")
