"""Fails unless a chart has a colour in one stretch, to within 1.5 % of its plot's width.

    pdftoppm chart.pdf | python3 colour_runs.py RRGGBB FROM_PERCENT TO_PERCENT

The plot is as wide as the longest line that is not white, and ends there. Of the lines above that, the one with
most of the colour counts.
"""
import re
import sys

_, size, _, pixels = sys.stdin.buffer.read().split(b"\n", 3)
stride = 3 * int(size.split()[0])
lines = [pixels[start:start + stride] for start in range(0, len(pixels), stride)]
colour = bytes.fromhex(sys.argv[1])


def runs(line, is_wanted):
    marks = "".join("x" if is_wanted(line[i:i + 3]) else " " for i in range(0, stride, 3))
    return [match.span() for match in re.finditer("x+", marks)]


inked = {line: runs(line, lambda pixel: pixel != b"\xff\xff\xff") for line in set(lines)}
_, bottom, left, right = max((round((end - start) / 8), number, start, end)
                             for number, line in enumerate(lines) for start, end in inked[line])
best = max(lines[:bottom], key=lambda line: line.count(colour))
found = [100 * (x - left) / (right - left) for run in runs(best, colour.__eq__) for x in run]
if len(found) != 2 or any(abs(edge - float(wanted)) > 1.5 for edge, wanted in zip(found, sys.argv[2:])):
    sys.exit(f"the edges of {sys.argv[1]} are at {found}")
