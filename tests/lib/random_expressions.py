"""random_expressions.py SEED: writes program.c, probes and filters, here.

The program calls `target` with random numbers of every integer type. For each
call it prints, as xprobe would print the events, what the compiler makes of
each expression in `probes`. `filters` asks of each how often it is true, and
for its greatest value then.
"""
import random
import sys

PROBES = 20
EXPRESSIONS_IN_PROBE = 15
CALLS = 6
LONGEST_EXPRESSION = 220

TYPES = ["char", "signed char", "unsigned char", "short", "unsigned short",
         "int", "unsigned", "long", "unsigned long", "long long", "_Bool",
         "enum level", "uint16_t", "int64_t"]
MEMBERS = {"one": "unsigned one : 1", "five": "int five : 5",
           "most": "unsigned most : 31", "all": "unsigned all : 32",
           "narrow": "unsigned long narrow : 9", "half": "short half"}
LITERALS = ["0", "1", "2", "7", "255", "017", "'a'", "'\\xff'", "2147483647",
            "2147483648", "0x80000000", "0xffffffff", "1u", "3L", "5UL",
            "0xffffffffffffffff", "LOW", "HIGH", "sizeof(short)",
            "sizeof(*bits)"]
EDGES = [0, 1, -1, 127, 128, 2**15, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1,
         2**63]
# xprobe asks for parentheses where these two kinds meet.
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
MASKS = ["&", "|", "^"] * 2

HEADER = """#include <stdint.h>
#include <stdio.h>
#define SHOW(i, e) printf((e) < 0 ? " e%d=%ld" : " e%d=%lu", i, (long)(e))
enum level { LOW, HIGH = 100 };"""


def operand(depth):
    pick = random.random()
    if depth == 0 or pick < 0.35:
        variable = f"v{random.randrange(len(TYPES))}"
        member = f"bits->{random.choice(list(MEMBERS))}"
        literal = random.choice(LITERALS)
        return random.choice([variable] * 4 + [member, literal])
    inner, other = operand(depth - 1), operand(depth - 1)
    if pick < 0.45:
        return f"{random.choice('-~!+')} {inner}"
    if pick < 0.6:
        return f"({random.choice(TYPES)}){inner}"
    if pick < 0.7:
        return f"({inner} {random.choice(['<<', '>>'])} ({other} & 31))"
    if pick < 0.75:
        return f"({chain(depth - 1)} ? {inner} : {other})"
    if pick < 0.8:
        return random.choice([f"bits->row[{inner} & 3]",
                              f"*(bits->row + 3 - ({inner} & 3))"])
    return f"({chain(depth - 1)})"


def chain(depth):
    """Has no parentheses of its own, so that precedence counts."""
    signs = list("+-*/%") * 3 + ["&&", "||"]
    signs += random.choice([COMPARISONS, MASKS])
    text = operand(depth)
    for _ in range(random.randrange(4)):
        sign, right = random.choice(signs), operand(depth)
        # Dividing by 0 or by -1 could trap.
        if sign in ("/", "%"):
            right = f"(({right} | 2) & ~1)"
        text += f" {sign} {right}"
    return text


def expression():
    while len(text := f"+({chain(3)})") > LONGEST_EXPRESSION:
        pass
    return text


def numbers(count):
    picks = [random.choice([random.choice(EDGES), random.getrandbits(64),
                            random.randint(-9, 9)]) for _ in range(count)]
    return ", ".join(f"{pick % 2**64:#x}" for pick in picks)


def program(probes):
    members = "; ".join(MEMBERS.values())
    parameters = ", ".join(f"{name} v{i}" for i, name in enumerate(TYPES))
    yield HEADER
    yield f"struct bits {{ {members}; signed char row[4]; }};"
    yield f"void target(struct bits *bits, {parameters}) {{"
    for number, texts in enumerate(probes):
        yield f'printf("p{number} ");'
        yield from (f"SHOW({i}, {text});" for i, text in enumerate(texts))
        yield 'puts("");'
    yield "}\nint main(void) {"
    for _ in range(CALLS):
        bits = numbers(len(MEMBERS) + 4)
        yield f"target(&(struct bits){{{bits}}}, {numbers(len(TYPES))});"
    yield "}"


def main():
    random.seed(int(sys.argv[1]))
    probes = [[expression() for _ in range(EXPRESSIONS_IN_PROBE)]
              for _ in range(PROBES)]
    with open("program.c", "w") as source:
        print(*program(probes), sep="\n", file=source)
    with open("probes", "w") as file:
        for number, texts in enumerate(probes):
            values = (f"e{i}={text}" for i, text in enumerate(texts))
            print(f"p{number}=target", *values, file=file)
    with open("filters", "w") as file:
        for number, texts in enumerate(probes):
            for i, text in enumerate(texts):
                print(f"p{number}_e{i}=target if {text[2:-1]}",
                      f"=> max({text})", file=file)


main()
