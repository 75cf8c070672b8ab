"""The ``grn`` command. Libraries are imported lazily, so that ``--help`` answers at once."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from helpers.cli._parser import build_parser
from helpers.errors import InputError
lazy from helpers import workflow


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    atexit.register(gc.freeze)  # Collecting the libraries' objects at exit takes 0.1 s.
    logger, handler = logging.getLogger("helpers"), logging.StreamHandler()
    logger.addHandler(handler)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # The output must read back in any locale.
    try:
        with workflow.notes() as arguments.notes:
            arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except MemoryError:
        print("grn: error: Out of memory. Use fewer genes or regulators.", file=sys.stderr)
        return 1
    except (InputError, OSError) as error:
        reason = str(error)
        if isinstance(error, OSError) and error.filename:
            reason = f"{error.filename}: {error.strerror}."
        print(f"grn: error: {reason}", file=sys.stderr)
        return 1
    finally:
        logger.removeHandler(handler)
    return 0
