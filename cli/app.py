"""The `detscope` command: picks a command, and turns bad input into one line and status 2."""

import glob
import io
import sys
from importlib import import_module
from pathlib import Path

import typer

from algorithms.pipeline import InputError
from cli.output import BAD_INPUT, say
from cli.slips import refuse_slips

# Each is the function (or the Typer group) of that name, in the module of that name.
COMMANDS = (
    "window",
    "methods",
    "detect",
    "explain",
    "trace",
    "render",
    "suppress",
    "match",
    "evaluate",
    "train",
    "sweep",
    "tune",
    "diagnose",
    "check",
    "models",
)
_HELP = ["--help", "-h"]
HELP = "Every step of a real object detector, live. `detscope [FILE]` opens the window."


def build_app(names: tuple[str, ...]) -> typer.Typer:
    app = typer.Typer(
        help=HELP,
        add_completion=False,
        context_settings={"help_option_names": _HELP},
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for name in names:
        command = getattr(import_module(f"cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and give its exit status. Only that command's module is imported."""
    if arguments == ["--version"]:
        from importlib.metadata import version

        print("detscope", version("detscope"))
        return 0
    if arguments[:1] == ["help"] and not Path("help").exists():
        arguments = [*arguments[1:], "--help"]
    if arguments and arguments[0] in _HELP:
        names: tuple[str, ...] = COMMANDS
    else:
        if not arguments or arguments[0] not in COMMANDS:
            arguments = ["window", *arguments]
        names = (arguments[0],)
    try:
        refuse_slips(arguments, COMMANDS)
        return build_app(names)(arguments, prog_name="detscope", standalone_mode=False) or 0
    except (InputError, OSError) as error:  # Such as a full disk under the temporary folder.
        say(error)
    except typer.TyperException as error:
        say(error.format_message())
    return BAD_INPUT


def expanded(arguments: list[str]) -> list[str]:
    """Do what Windows' shells leave to the program. There only * and ? are wildcards."""
    files = []
    for argument in arguments:
        wild = "*" in argument or "?" in argument
        matches = glob.glob(argument.replace("[", "[[]")) if wild else []  # noqa: PTH207
        files += sorted(matches) or [argument]
    return files


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows pipe cannot spell every label.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]))
