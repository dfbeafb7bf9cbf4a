"""The `tectum` program: its commands, and how it starts and ends."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter
from threadpoolctl import threadpool_limits

from tectum import __version__
from tectum.cli import output
from tectum.errors import TectumError, unknown
from tectum.hardware.signals import exit_on_signals

# Each is the function of that name in the module of that name, imported only when it is called.
COMMANDS = {
    "demo": "Watch a newborn robot find who is speaking: one episode, its score and a video.",
    "run": "Score episodes of a task, each from the same agent.",
    "train": "Raise an agent on a task, saving as it goes.",
    "inspect": "Write one HTML page on what an agent has learned.",
    "locate": "Find who speaks when, in any video.",
    "deploy": "Run an agent on a NAO, or on this computer's camera and microphones.",
    "replay": "Run an agent on what deploy --record saved.",
    "check": "Test a real body's camera, microphones and joints.",
    "serve-nao": "Serve the simulated room through NAOqi's protocol.",
    "preview": "Draw a scene from above and from the robot.",
    "sweep": "Run a file of conditions over seeds.",
    "reproduce": "Rerun the papers' experiments, or those on goals or infants.",
}
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")

app = App(
    name="tectum",
    help="A robot mind that finds who is speaking and grows goals of its own.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
    print_error=False,
    exit_on_error=False,
    result_action="return_int_as_exit_code_else_zero",
)
for _order, (_name, _summary) in enumerate(COMMANDS.items()):
    _module = _name.replace("-", "_")
    app.command(f"tectum.cli.{_module}:{_module}", name=_name, help=_summary, sort_key=_order)


class _Signalled(KeyboardInterrupt):
    """A request to end, which unwinds and cleans up exactly as Ctrl-C does."""


def main() -> NoReturn:
    _use_one_thread()
    output.reserve_stdout()
    logging.getLogger("tectum").addHandler(output.Notices())
    with exit_on_signals(_unwind):
        sys.exit(execute(sys.argv[1:]))


def execute(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code. What the user can mend is one line on stderr."""
    try:
        if arguments and arguments[0] not in app and not arguments[0].startswith("-"):
            raise unknown("command", arguments[0], COMMANDS)  # cyclopts would import them all to say so
        return int(app(list(arguments), console=output.results))
    except CycloptsError as error:
        return _report_failure(str(error), 2)
    except TectumError as error:
        return _report_failure(str(error), 1)
    except BrokenPipeError:  # the reader of a pipe has seen enough
        return 141
    except OSError as error:
        return _report_failure(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt as stop:
        output.notice("\n".join(["Stopped.", *getattr(stop, "__notes__", [])]))
        return 128 + int(stop.args[0] if isinstance(stop, _Signalled) else signal.SIGINT)


def _report_failure(message: str, code: int) -> int:
    output.notice(f"error: {message}", style="red")
    return code


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    raise _Signalled(number)


def _use_one_thread() -> None:
    """The arrays are small, so more threads only contend."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    threadpool_limits(1)  # NumPy's BLAS is already loaded
