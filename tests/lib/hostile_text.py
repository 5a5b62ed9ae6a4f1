"""Puts hostile bytes into a program's names, and judges what xprobe prints.

hostile_text.py patch FOLDER    makes `valid`, `invalid` and `tracefs` here
hostile_text.py FORMAT FILE...  each FILE shows the bytes, and only as text
"""
import csv
import io
import json
import os
import re
import sys
import unicodedata
from pathlib import Path

PLACEHOLDER = b'Q' * 32
# A formula, a terminal's commands, a new line, a new frame, a C1 control, a
# bidi override, and what ends a quoted field. JSON escapes a string in another
# way if it is not UTF-8.
START = b'=1+1\x1b[2J\r\nforged 7;x\xc2\x9b\xe2\x80\xae",\\'
PAYLOADS = {'valid': START + b'\x07\x7f#}', 'invalid': START + b'\x9b\xff#}'}


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def patch(fixture):
    program = (fixture / 'program').read_bytes().replace(b'ZZZZ\0', b'-1+1\0')
    source = next(fixture.glob('*.c')).read_bytes()
    for kind, payload in PAYLOADS.items():
        assert len(payload) == len(PLACEHOLDER)
        name = os.fsdecode(payload)
        one_line = payload.replace(b'\r\n', b'\v\f')
        write(Path(kind, name + '.c'), source.replace(PLACEHOLDER, one_line))
        for copy in Path(kind, 'program'), Path(kind, name + '.exe'):
            write(copy, program.replace(PLACEHOLDER, payload))
            copy.chmod(0o755)
    word = re.sub(rb'[\s;]', b'', PAYLOADS['invalid'])
    tracefs = Path('tracefs/sys/kernel/tracing')
    write(tracefs / 'available_events', b'group:plain\ngroup:%s\n' % word)
    write(tracefs / 'events/group/plain/format',
          b'name: plain\nID: 1\nformat:\n'
          b'\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n'
          b'\tfield:%s count;\toffset:8;\tsize:4;\tsigned:1;\n'
          b'\nprint fmt: ""\n' % word)


def check_csv(text):
    rows = list(csv.reader(io.StringIO(text, newline=''), strict=True))
    for row in rows:
        assert len(row) == len(rows[0]), f'a row of another length: {row}'
        for cell in row:
            if re.match(r'\s*[-=+@]', cell):
                assert re.fullmatch(r'-\d+', cell), f'a formula: {cell}'


def check_folded(text):
    # flamegraph.pl applies this twice, and takes a second number for a count.
    counted = re.compile(r'(.*)\s+?(\d+(?:\.\d*)?)')
    for line in text.splitlines():
        stack = counted.fullmatch(line)[1]
        assert not counted.fullmatch(stack), f'a forged count: {line}'
        assert 'forged 7;' not in stack, f'a forged frame: {line}'


READERS = {
    'text': lambda text: None,
    'prometheus': lambda text: None,  # promtool reads it
    'json': lambda text: [json.loads(line) for line in text.splitlines()],
    'perfetto': json.loads,
    'csv': check_csv,
    'folded': check_folded,
}


def judge(form, path):
    text = path.read_bytes().decode('utf-8')
    assert '[2J' in text, f'{path} does not show the hostile bytes:\n{text}'
    for line in text.split('\r\n' if form == 'csv' else '\n'):
        assert not line.startswith('forged'), f'a forged line: {line!r}'
        # -L and -V lay their lines out with tabs.
        for character in line.replace('\t', '') if form == 'text' else line:
            category = unicodedata.category(character)
            assert category not in ('Cc', 'Cf', 'Zl', 'Zp'), \
                f'{path} has {character!r} in {line!r}'
    READERS[form](text)


if sys.argv[1] == 'patch':
    patch(Path(sys.argv[2]))
else:
    for argument in sys.argv[2:]:
        judge(sys.argv[1], Path(argument))
