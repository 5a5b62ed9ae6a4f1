"""gdb's own module, untyped: its stubs are optional, and wrong in places."""
import importlib
from typing import Any

gdb: Any = importlib.import_module("gdb")
