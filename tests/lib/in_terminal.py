"""in_terminal.py COLUMNS COMMAND...: prints what it sends to a terminal."""
import fcntl
import os
import struct
import subprocess
import sys
import termios

ours, theirs = os.openpty()
size = struct.pack("HHHH", 24, int(sys.argv[1]), 0, 0)
fcntl.ioctl(theirs, termios.TIOCSWINSZ, size)
command = subprocess.Popen(sys.argv[2:], stdout=theirs)
os.close(theirs)
try:
    while data := os.read(ours, 65536):
        sys.stdout.buffer.write(data.replace(b"\r\n", b"\n"))
except OSError:  # how a terminal says that its last writer has gone
    pass
sys.exit(command.wait())
