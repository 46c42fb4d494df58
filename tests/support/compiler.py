"""Compiles and links a user's program as the build does its examples."""

import json
import shlex
import subprocess
from functools import cache

from support.paths import BIN
from support.processes import run

BUILD = BIN.parent
TEMPLATE = "user_program"


@cache
def _commands():
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    entry = next(entry for entry in entries if entry["file"].endswith(f"{TEMPLATE}.cc"))
    listed = subprocess.check_output(["ninja", "-t", "commands", TEMPLATE], cwd=BUILD, text=True)
    link = shlex.split(listed.splitlines()[-1].removeprefix(": && ").removesuffix(" && :"))
    compile_ = shlex.split(entry["command"])
    return compile_[: compile_.index("-o")], link


def compile_source(source, *flags):
    # Sanitizer builds turn warnings off, but some of a user's mistakes are only warnings.
    dropped = ("-w", "-U__has_feature") if "-fsyntax-only" in flags else ()
    command = [word for word in _commands()[0] if word not in dropped]
    return run(*command, *flags, source, cwd=BUILD, status=None)


def build_program(source):
    """Returns the program, which lies beside its source."""
    program, compiled = source.with_suffix(""), source.with_suffix(".o")
    result = compile_source(source, "-c", "-o", compiled)
    assert result.returncode == 0, result.stderr

    def substitute(word):
        if word.endswith(f"{TEMPLATE}.cc.o"):
            return compiled
        return program if word == f"bin/{TEMPLATE}" else word

    link = [substitute(word) for word in _commands()[1] if "--dependency-file" not in word]
    subprocess.run(link, cwd=BUILD, check=True)
    return program
