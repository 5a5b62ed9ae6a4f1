"""random_probes.py SEED COUNT TARGET: writes the files probes-1 to COUNT.

Each holds valid probes that mix values, filters, actions and marks. TARGET is
`program`, for the fixture `tree`, or `kernel`. Its first line is a comment
with the options to run it with.
"""
import random
import sys
from dataclasses import dataclass, field

PROBES_IN_FILE = 5


@dataclass
class Place:
    point: str
    numbers: list
    texts: list = field(default_factory=list)
    pointers: list = field(default_factory=list)
    others: list = field(default_factory=list)


NODE_NUMBERS = ["node->small", "node->flag", "node->colour", "total",
                "node->next->pair.high", "node->grid[1][0]"]
NODE_TEXTS = ["node->name", "node->tag", "node->words[1]", "node->next->name"]
NODE_OTHERS = ["*node", "node->pair", "node->grid", "node->wide",
               "node->precise", "node->words:argv", "node->words:string[2]"]
FILE_NUMBERS = ["file->f_flags", "file->f_inode->i_ino", "count"]
FILE_TEXTS = ["file->f_path.dentry->d_name.name:string", "file:path"]
FILE_OTHERS = ["file->f_path", "file->f_op:symbol", "$kstack"]
AT_RETURN = ["$retval", "$duration"]
PLACES = {
    "program": [
        Place("visit", NODE_NUMBERS + ["depth", "$arg3:s32", "$in(start)"],
              NODE_TEXTS + ["label"], ["node", "label"], NODE_OTHERS),
        Place("visit%return",
              NODE_NUMBERS + AT_RETURN + ["depth", "$entry(node->small)"],
              NODE_TEXTS + ["label"], ["node"],
              NODE_OTHERS + ["$entry(*node)", "$entry(label)"]),
        Place("weigh", NODE_NUMBERS + ["scale"], NODE_TEXTS, ["node"],
              NODE_OTHERS),
        Place("visit:6", NODE_NUMBERS + ["i", "sum"], NODE_TEXTS, ["node"],
              NODE_OTHERS),
        Place("start%return", AT_RETURN + ["root->small"], ["root->name"],
              ["root"], ["*root"]),
        Place("choose", ["which", "%ax:u32", "$stack1:u64"]),
        Place("%tree:step", ["$arg1"], ["$arg2:string"]),
    ],
    "kernel": [
        Place("vfs_write", FILE_NUMBERS + ["$in(ksys_write)"],
              FILE_TEXTS + ["buf"], ["buf", "file"], FILE_OTHERS),
        Place("vfs_read%return",
              FILE_NUMBERS + AT_RETURN + ["$entry(file->f_pos)"], FILE_TEXTS,
              ["buf"], FILE_OTHERS + ["$entry(file->f_path)"]),
        Place("do_filp_open", ["dfd", "op->open_flag", "%ax:u32"],
              ["pathname->name", "pathname->uptr"], ["op"], ["*op"]),
        Place("%syscalls:openat", ["dfd", "flags"], ["filename"],
              ["filename"]),
        Place("%syscalls:write%return", AT_RETURN + ["fd", "count"], ["buf"],
              ["buf"]),
        Place("%sched:sched_switch", ["prev_pid", "next_prio"],
              ["next_comm"], [], ["$kstack"]),
    ],
}
NUMBERS_ANYWHERE = ["$pid", "$tid", "$ppid", "$uid", "$cpu", "$cgroup",
                    "$target", "$task->prio"]
CONSTANTS = ["1", "7", "4K", "10ms", "0x80000000", "'a'", "3UL"]
OPERATORS = ["+", "-", "*", "&", "|", "^", "<", ">=", "==", "&&", "||"]
CASTS = ["u8", "s16", "int", "u32", "long", "u64", "bool"]
NUMBER_TYPES = ["u8", "s32", "x64", "char", "errno", "signal", "syscall",
                "be16", "b2@4/32"]
POINTER_TYPES = ["string", "ustring", "u32[4]", "u8[64]", "symbol", "ipv4",
                 "ipv6", "sockaddr", "argv", "string[3]"]
LITERALS = ['""', '"root"', '"a longer literal than one word"',
            '"' + "x" * 300 + '"']
GLOBS = ['"ro*"', '"*t"', '"*[a-f]?o*"', '"/etc/*.conf"']
OPTIONS = ["", "", "--max-string 16", "--max-string 1K", "--attach perf",
           "-i 1h", "--no-move", "--comm tree"]


def variable(place):
    names = place.numbers if random.random() < 0.8 else NUMBERS_ANYWHERE
    return f"({random.choice(names)})"


def text(place):
    return random.choice(place.texts * 3 + ["$comm"])


def number(place, depth=2):
    if depth == 0:
        return variable(place)
    first, second, third = (number(place, depth - 1) for _ in range(3))
    return random.choice([
        variable(place),
        variable(place),
        f"({first} {random.choice(OPERATORS)} {second})",
        f"({first} {random.choice(OPERATORS)} {random.choice(CONSTANTS)})",
        f"({first} {random.choice(['/', '%', '<<', '>>'])} {second})",
        f"({random.choice('-~!')}{first})",
        f"(({random.choice(CASTS)}){first})",
        f"({first} ? {second} : {third})",
        f"({text(place)} {random.choice(['==', '!='])} "
        f"{random.choice(LITERALS + [text(place)])})",
        f"({text(place)} ~ {random.choice(GLOBS)})",
    ])


def value(place):
    choices = [number(place), text(place), "$ustack", "$func",
               f"{number(place, 1)}:{random.choice(NUMBER_TYPES)}"]
    if place.pointers:
        pointer = random.choice(place.pointers)
        sized = f"{random.choice(['string', 'bytes'])}({number(place, 1)})"
        choices += [f"{pointer}:{random.choice(POINTER_TYPES)}",
                    f"{pointer}:{sized}"]
    if place.others:
        choices += random.choices(place.others, k=2)
    return random.choice(choices)


def values(place, most, prefix):
    return [f"{prefix}{i}={value(place)}"
            for i in range(random.randint(1, most))]


def action(place):
    operand = number(place)
    name = random.choice(["sum", "min", "max", "avg", "stats", "hist",
                          "quantiles"])
    return random.choice(["count()", f"lhist({operand}, -10, 90, 5)"]
                         + [f"{name}({operand})"] * 4)


def probe(place, name):
    is_aggregate = random.random() < 0.5
    words = [f"{name}={place.point}"]
    if not is_aggregate:
        words += values(place, random.choice([2, 6, 20]), "v")
        if place.others and random.random() < 0.3:
            words.append("$params" if "%" in place.point else "$vars")
    if random.random() < 0.5:
        words += ["if", number(place, 3)]
    if is_aggregate:
        actions = dict.fromkeys(action(place)
                                for _ in range(random.randint(1, 4)))
        words += ["=>", ", ".join(actions)]
        if random.random() < 0.7:
            words += ["by", ", ".join(values(place, 3, "k"))]
    return " ".join(words)


def marked_pair(first, second):
    key = random.choice([variable, text])
    use = random.choice(["took={} set.n set.t", "if {} > 1us",
                         "=> hist({}) by set.t, set.n"])
    return [f"set={first.point} n={number(first)} t={text(first)} "
            f"=> mark($tid, {key(first)})",
            f"use={second.point} "
            + use.format(f"$since(set, $tid, {key(second)})")]


def main():
    random.seed(int(sys.argv[1]))
    for file in range(1, int(sys.argv[2]) + 1):
        places = random.sample(PLACES[sys.argv[3]], PROBES_IN_FILE)
        lines = [f"# {random.choice(OPTIONS)}"]
        if random.random() < 0.5:
            lines += marked_pair(places.pop(), places.pop())
        lines += [probe(place, f"p{i}") for i, place in enumerate(places)]
        with open(f"probes-{file}", "w") as output:
            print(*lines, sep="\n", file=output)


main()
