"""Works out the messages and waits of an OTF2 archive in the simplest way, from otf2-print's text.

It knows only what the corpus has: one communicator, one thread a rank, and barriers."""
import collections
import json
import re
import subprocess
import sys


def printed(*options):
    return subprocess.run(["otf2-print", *options, sys.argv[1]], check=True, capture_output=True, text=True).stdout


def field(text, key):
    return int(re.search(key + r": (\d+)", text).group(1))


def partner(text):
    return int(re.search(r"(?:Sender|Receiver): \d+ \(.*?<(\d+)>\)", text).group(1))


def read():
    stacks = collections.defaultdict(list)
    sends = collections.defaultdict(list)
    receives = collections.defaultdict(list)
    barriers = collections.defaultdict(list)
    finals, posts, volume = [], {}, 0
    for kind, location, time, rest in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", printed(), re.M):
        location, time = int(location), int(time)
        call = stacks[location][-1] if stacks[location] else None
        if kind == "ENTER":
            stacks[location].append({"enter": time, "causes": []})
            if '"MPI_Finalize"' in rest:
                finals.append(stacks[location][-1])
        elif kind == "LEAVE":
            stacks[location].pop()["exit"] = time
        elif kind == "MPI_SEND":
            sends[location, partner(rest), field(rest, "Tag")].append(call)
            volume += field(rest, "Length")
        elif kind == "MPI_IRECV_REQUEST":
            posts[location, field(rest, "Request")] = call
        elif kind in ("MPI_RECV", "MPI_IRECV"):
            post = posts[location, field(rest, "Request")] if kind == "MPI_IRECV" else call
            receives[partner(rest), location, field(rest, "Tag")].append((post, call))
        elif kind == "MPI_COLLECTIVE_END":
            barriers[location].append(call)
    return sends, receives, list(zip(*barriers.values())), finals, volume


def main():
    sends, receives, barriers, finals, volume = read()
    calls = {}

    def depend(call, other, pattern):
        calls[id(call)] = call
        call["causes"].append((other["enter"], pattern))

    for channel, sent in sends.items():
        for send, (post, receive) in zip(sent, sorted(receives[channel], key=lambda pair: pair[0]["enter"])):
            depend(receive, send, "late_sender")
            if post["enter"] < send["exit"]:
                depend(send, post, "late_receiver")
    for pattern, meeting in [("wait_at_barrier", each) for each in barriers] + [("wait_at_finalize", finals)]:
        for call in meeting:
            last = max(meeting, key=lambda other: other["enter"])
            if pattern == "wait_at_barrier" or last["enter"] <= call["exit"]:
                depend(call, last, pattern)
    tick_ns = 1e9 / field(printed("-G"), "Ticks per Seconds")
    waits = collections.Counter()
    for call in calls.values():
        time, pattern = max(call["causes"])
        waits[pattern] += max(min(time, call["exit"]) - call["enter"], 0) * tick_ns
    json.dump({"messages": sum(map(len, sends.values())), "bytes": volume, "waits": waits}, sys.stdout)


main()
