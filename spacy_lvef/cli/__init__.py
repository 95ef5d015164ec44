"""The `spacy-lvef` command. spaCy and the optional libraries are imported only by what needs them."""

import atexit
import gc
import os
import signal
import sys
import traceback
from contextlib import redirect_stderr
from typing import Annotated, NoReturn

import typer

from ..errors import LvefError
from .adapt import adapt
from .cohort import cohort
from .evaluate import evaluate
from .explain import explain
from .extract import extract
from .messages import WithoutPasswords, say
from .sample import sample
from .timeline import timeline

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(extract)
app.command()(timeline)
app.command()(cohort)
app.command()(sample)
app.command()(explain)
app.command()(adapt)
app.command()(evaluate)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("spacy-lvef"))
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Read left ventricular ejection fraction (LVEF) out of clinical notes."""


def main() -> None:
    # Imports and batches make many objects and few cycles. Searching them is much of a short run's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # After freeing one block this large, glibc keeps each batch's buffers and doesn't fault them in again.
    bytes(30 << 20)
    for ending in _ending_signals():
        if signal.getsignal(ending) in (signal.SIG_DFL, signal.default_int_handler):  # nohup ignores one
            signal.signal(ending, _leave)
    with redirect_stderr(WithoutPasswords(sys.stderr)):  # type: ignore[type-var]
        _run()


def _ending_signals() -> set[signal.Signals]:
    """Those that end a process by default, but for faults, after which Python can't go on."""
    others = "KILL STOP TSTP TTIN TTOU CONT CHLD URG WINCH INFO PIPE XFSZ SEGV BUS FPE ILL"
    return signal.valid_signals() - {getattr(signal, f"SIG{name}", None) for name in others.split()}


def _leave(number: int, _: object) -> NoReturn:
    """By an exception, so that a partial output is removed. A second signal must not cut that short."""
    for ending in _ending_signals():
        signal.signal(ending, signal.SIG_IGN)
    sys.exit(128 + number)


def _run() -> None:
    try:
        app()
    except LvefError as error:
        _fail(str(error))
    except OSError as error:
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}." if error.filename else f"{cause}.")
    except MemoryError:
        _fail("out of memory.")
    except Exception as error:
        # Its message might quote a note, so only its type and place are shown.
        frames = traceback.extract_tb(error.__traceback__)[-3:]
        places = ", ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
        _fail(f"internal error: {type(error).__name__} at {places}. Please report this.")


def _fail(message: str) -> NoReturn:
    say(f"Error: {message}")
    try:
        sys.stdout.flush()
    except OSError:  # or Python would report it again on leaving
        os._exit(1)
    sys.exit(1)
