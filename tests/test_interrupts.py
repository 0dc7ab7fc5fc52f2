import signal
import subprocess
import sys

import pytest

SCRIPT = """
import hashlib, sys, threading, time
import triadic.cli, triadic.cli.commands

def command(arguments):
    try:
        threading.Timer(0.05, print, ["busy"], {{"flush": True}}).start()
        {work}
    finally:
        print("tidied")

triadic.cli.commands.load = lambda name: command
sys.exit(triadic.cli.main(["info", "events.csv"]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("work", "rest"),
    [("time.sleep(600)", "tidied\n"), ("hashlib.pbkdf2_hmac('sha1', b'', b'', 2**31 - 1)", "")],
)
def test_ctrl_c_ends_a_command_in_good_order_or_else_by_force(work, rest):
    command = [sys.executable, "-c", SCRIPT.format(work=work)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "busy\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60) == (rest, "triadic: interrupted\n")
        finally:
            process.kill()
    assert process.returncode == 130
