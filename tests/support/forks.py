"""Killing a process at each step of some work. Forks, so that no life pays for starting Python."""

import os
import signal
import subprocess
import sys
import traceback

_STEPS = {"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "sqlite3.connect"}


def run_script(script, *arguments):
    """In a fresh process, which has no threads and so may fork. It can import `support`."""
    paths = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": paths})
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done.stdout


def forked(work):
    """Returns the child's id."""
    if pid := os.fork():
        return pid
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def was_killed(pid):
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status in (0, -signal.SIGKILL), status
    return bool(status)


def die_at(step, folder):
    """SIGKILL this process just before its nth use of a file in the folder, or its nth statement of SQLAlchemy's."""
    from sqlalchemy import Engine, event

    left = [step]

    def count(*_):
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(lambda name, arguments: name in _STEPS and str(folder) in str(arguments[0]) and count())
    event.listen(Engine, "before_cursor_execute", count)
    event.listen(Engine, "commit", count)
