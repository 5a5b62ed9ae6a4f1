"""complete.py SHELL SET_UP LINE: types LINE into that shell, with a Tab at its
`^`, and prints the words that xprobe would then get."""
import os
import pty
import select
import sys

shell, set_up, line = sys.argv[1:]
before, after = line.split("^")
options = {"bash": ["--norc"], "zsh": ["-f"]}[shell]
child, terminal = pty.fork()
if child == 0:
    os.execvpe(shell, [shell, *options], {**os.environ, "TERM": "dumb"})
left = "\x02" * len(after)
os.write(terminal, f"{set_up}; echo re''ady\n".encode())
seen = b""
while b"ready" not in seen:
    seen += os.read(terminal, 4096)
# Ctrl-A goes to the start of the line, where printf makes it print itself.
os.write(terminal, f"{before}{after}{left}\t\x01"
         "printf '%s\\n' >completed \nexit\n".encode())
try:
    while select.select([terminal], [], [], 30)[0]:
        os.read(terminal, 4096)
    sys.exit(f"{shell} is stuck")
except OSError:  # how a terminal says that its last writer has gone
    os.waitpid(child, 0)
with open("completed") as words:
    print(*words.read().split()[1:])
