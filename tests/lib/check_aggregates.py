"""Compares xprobe's aggregates with Python's own arithmetic.

numbers SEED                 prints operands for the `numbers` fixture
actions NUMBERS TRACE        checks JSON of every action, by parity
filters COUNT PRINTED TRACE  checks CSV of random_expressions.py's filters
"""
import collections
import csv
import fractions
import json
import math
import random
import sys

LOW, HIGH, STEP = -100, 1000, 30
QUANTILES = {"p50": "0.5", "p90": "0.9", "p99": "0.99", "p999": "0.999"}


def same(what, actual, expected):
    if actual != expected:
        sys.exit(f"{what}: {actual}, and not {expected}")


def print_numbers(seed):
    random.seed(seed)
    sign = random.choice([[1], [-1], [1, 1, -1]])
    edges = [0, 1, -1, LOW - 1, LOW, HIGH - 1, HIGH, 2**63 - 1, -2**63]
    widest = [8, 20, 63][int(seed) % 3]
    print(*edges, *(random.getrandbits(random.randint(1, widest))
                    * random.choice(sign) for _ in range(3000)))


def power_bucket(value):
    if value <= 0:
        return (None, 0) if value else (0, 1)
    return 2 ** (value.bit_length() - 1), 2 ** value.bit_length()


def linear_bucket(value):
    if not LOW <= value < HIGH:
        return (None, LOW) if value < LOW else (HIGH, None)
    low = value - (value - LOW) % STEP
    return low, min(low + STEP, HIGH)


def check_result(result, values):
    action = result["function"]
    what = f"{action}({result['expr']}) by {result['key']}"
    same(what, result["count"], len(values))
    exact = {"count": len, "sum": sum, "min": min, "max": max}
    if action in exact:
        same(what, result["value"], exact[action](values))
    if action == "stats":
        for name in "sum", "min", "max":
            same(what, result[name], exact[name](values))
    if action in ("avg", "stats"):
        average = result.get("avg", result.get("value"))
        same(what, math.isclose(average, sum(values) / len(values)), True)
    if action in ("hist", "lhist"):
        bucket = power_bucket if action == "hist" else linear_bucket
        same(what,
             {(b["low"], b["high"]): b["count"] for b in result["buckets"]},
             dict(collections.Counter(map(bucket, values))))
    for name, part in QUANTILES.items() if action == "quantiles" else []:
        rank = math.ceil(fractions.Fraction(part) * len(values))
        true = sorted(values)[rank - 1]
        if 50 * abs(result[name] - true) > abs(true):
            sys.exit(f"{what}: {name} is {result[name]}, and not {true}")


def check_actions(numbers_path, trace_path):
    with open(numbers_path) as file:
        numbers = [int(word) for word in file.read().split()]
    casts = {"": int, "n": int, "u": lambda n: n % 2**64,
             "narrow": lambda n: (n + 2**31) % 2**32 - 2**31}
    with open(trace_path) as file:
        results = [record for record in map(json.loads, file)
                   if record["type"] == "aggregate"]
    for result in results:
        parity = result["key"].get("parity")
        check_result(result, [casts[result["expr"]](n) for n in numbers
                              if parity in (None, ["EVEN", "ODD"][n % 2])])
    print(len(results))


def check_filters(count, printed_path, trace_path):
    computed = collections.defaultdict(list)
    with open(printed_path) as file:
        for probe, *pairs in map(str.split, file):
            for name, value in (pair.split("=") for pair in pairs):
                computed[f"{probe}_{name}"].append(int(value))
    with open(trace_path, newline="") as file:
        rows = {row["event"]: row for row in csv.DictReader(file)}
    same("results", len(rows), int(count))
    for event, row in rows.items():
        true = [value for value in computed[event] if value]
        same(event, (int(row["count"]), row["value"]),
             (len(true), str(max(true, default=""))))


{"numbers": print_numbers, "actions": check_actions,
 "filters": check_filters}[sys.argv[1]](*sys.argv[2:])
