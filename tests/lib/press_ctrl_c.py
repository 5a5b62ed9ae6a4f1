"""press_ctrl_c.py TEXT COMMAND...: runs COMMAND on a terminal of its own.

Presses Ctrl-C once TEXT has appeared. Prints all that the terminal showed,
and exits with the command's status.
"""
import os
import pty
import signal
import sys

pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(sys.argv[2], sys.argv[2:])

signal.alarm(60)
shown = b""
pressed = False
try:
    while chunk := os.read(terminal, 4096):
        shown += chunk
        if not pressed and sys.argv[1].encode() in shown:
            os.write(terminal, b"\x03")
            pressed = True
except OSError:  # the last process has closed the terminal
    pass
print(shown.decode().replace("\r\n", "\n"), end="")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
