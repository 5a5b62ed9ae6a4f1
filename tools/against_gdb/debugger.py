"""Starts gdb, and has it call one of the functions in gdb_*.py."""
import importlib
import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from against_gdb.model import Failure


def ask(program: Path, module: str, *arguments: object) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        letter = Path(scratch, "letter")
        letter.write_bytes(pickle.dumps((module, arguments)))
        tools = str(Path(__file__).parent.parent)
        script = (f"import sys; sys.path.insert(0, {tools!r}); "
                  "sys.dont_write_bytecode = True; "
                  "from against_gdb.debugger import answer; "
                  f"answer({str(letter)!r})")
        # The program inherits stdout, which must be alike in both runs.
        done = subprocess.run(
            ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
             "-ex", f"python {script}", program],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE, text=True, errors="replace")
        if done.returncode != 0:
            raise Failure(f"gdb failed:\n{done.stderr[-2000:]}")
        return pickle.loads(letter.read_bytes())


def answer(path: str) -> None:
    """Runs inside gdb."""
    letter = Path(path)
    module, arguments = pickle.loads(letter.read_bytes())
    result = importlib.import_module(f"against_gdb.{module}").main(*arguments)
    letter.write_bytes(pickle.dumps(result))
