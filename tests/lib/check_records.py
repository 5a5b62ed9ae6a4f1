"""check_records.py FILE: checks that FILE is a whole trace in JSON Lines.

Prints each event as: name, site, args and, if there are any, errors.
"""
import datetime
import json
import os
import re
import sys

FIELDS = {
    "ready": {"sites": int, "started": str},
    "event": {"event": str, "site": str, "time_ns": int, "pid": int,
              "tid": int, "cpu": int, "comm": str, "args": dict},
    "summary": {"events": int, "lost": int, "dropped_keys": int,
                "missed_returns": int},
}


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def unique_keys(pairs):
    assert len(dict(pairs)) == len(pairs), pairs
    return dict(pairs)


def check(record, kind):
    assert record["type"] == kind, record
    for name, wanted in FIELDS[kind].items():
        assert type(record[name]) is wanted, (name, record)


def age_in_seconds(started):
    assert re.fullmatch(r"[-\d]{10}T[:\d]{8}\.\d{6}Z", started), started
    now = datetime.datetime.now(datetime.timezone.utc)
    return (now - datetime.datetime.fromisoformat(started)).total_seconds()


def main(path):
    with open(path, encoding="utf-8") as file:
        ready, *events, summary = [
            json.loads(line, parse_constant=refuse_constant,
                       object_pairs_hook=unique_keys) for line in file]
    check(ready, "ready")
    check(summary, "summary")
    assert (summary["events"], summary["lost"]) == (len(events), 0), summary
    age = age_in_seconds(ready["started"])
    assert 0 <= age < 600, ready

    earlier_ns = 0
    for event in events:
        check(event, "event")
        assert earlier_ns < event["time_ns"] <= age * 1e9, event
        assert 0 <= event["cpu"] < os.cpu_count(), event
        earlier_ns = event["time_ns"]
        parts = [json.dumps(event[name], ensure_ascii=True)
                 for name in ("args", "errors") if name in event]
        print(event["event"], re.sub(r"\+\d+$", "", event["site"]), *parts)


main(sys.argv[1])
