#!/usr/bin/env python3
"""Draws the output of `lanescope render --color` as SVG. `make picture` runs it for the README.

Blocks, lines and arrows become shapes, and each word is pinned to its cells, so the picture needs
no particular font.
"""
import html
import itertools
import re
import sys
from collections import defaultdict, namedtuple

WIDTH, HEIGHT, BASELINE, FONT_SIZE = 8, 16, 12, 13.3  # of a cell, in pixels
MARGIN = 12
INK, PAPER = "#d8dee4", "#14181d"

Cell = namedtuple("Cell", "character ink paper is_bold")


def box(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


# The polygons of each character, within its cell.
SHAPES = {
    **{chr(ord("▁") + i): [box(0, 14 - 2 * i, 8, 2 + 2 * i)] for i in range(8)},
    **{chr(ord("▏") - i): [box(0, 0, 1 + i, 16)] for i in range(7)},
    "░": [box(x + y % 4, y, 1, 1) for y in range(0, 16, 2) for x in (0, 4)],
    "─": [box(0, 8, 8, 1)],
    "━": [box(0, 7, 8, 3)],
    "│": [box(4, 0, 1, 16)],
    "┃": [box(3, 0, 3, 16)],
    "╷": [box(4, 8, 1, 8)],
    "┼": [box(0, 8, 8, 1), box(4, 0, 1, 16)],
    "├": [box(4, 8, 4, 1), box(4, 0, 1, 16)],
    "┤": [box(0, 8, 4, 1), box(4, 0, 1, 16)],
    "└": [box(4, 8, 4, 1), box(4, 0, 1, 8)],
    "·": [box(3, 7, 2, 2)],
    "◆": [[(4, 4), (8, 8), (4, 12), (0, 8)]],
    "▸": [[(2, 5), (7, 8), (2, 11)]],
    "▾": [[(1, 6), (7, 6), (4, 11)]],
    "▼": [[(0, 5), (8, 5), (4, 13)]],
    "▲": [[(4, 4), (8, 12), (0, 12)]],
}


def color(index):
    """One of xterm's cube or greys. The program uses none of the first sixteen."""
    if index >= 232:
        return "#" + f"{8 + 10 * (index - 232):02x}" * 3
    levels = ((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6)
    return "#" + "".join(f"{55 + 40 * level if level else 0:02x}" for level in levels)


def read_cells(line):
    """Each of the program's sequences gives the whole look."""
    for look, text in re.findall(r"\x1b\[([\d;]*)m([^\x1b]*)", "\x1b[0m" + line):
        colors = {side: color(int(index)) for side, index in re.findall(r";([34])8;5;(\d+)", look)}
        flags = re.sub(r";[34]8;5;\d+", "", look).split(";")
        ink, paper = colors.get("3", INK), colors.get("4", PAPER)
        if "7" in flags:
            ink, paper = paper, ink
        yield from (Cell(character, ink, paper, "1" in flags) for character in text)


def runs(row, key):
    """The first column and the cells of each stretch that has one key."""
    for _, stretch in itertools.groupby(enumerate(row), lambda placed: key(placed[1])):
        columns, cells = zip(*stretch)
        yield columns[0], cells


def outline(polygon, x, y):
    return "M" + " ".join(f"{x + dx},{y + dy}" for dx, dy in polygon) + "z"


def is_letter(cell):
    return cell.character != " " and cell.character not in SHAPES


def word(cells, x, y):
    weight = ' font-weight="bold"' if cells[0].is_bold else ""
    text = html.escape("".join(cell.character for cell in cells))
    return (f'<text x="{x}" y="{y + BASELINE}" textLength="{len(cells) * WIDTH}"'
            f' fill="{cells[0].ink}"{weight}>{text}</text>')


def draw(rows):
    papers, inks, words = defaultdict(str), defaultdict(str), []
    for y, row in zip(itertools.count(MARGIN, HEIGHT), rows):
        for column, cells in runs(row, lambda cell: cell.paper):
            stretch = box(0, 0, len(cells) * WIDTH, HEIGHT)
            papers[cells[0].paper] += outline(stretch, MARGIN + column * WIDTH, y)
        for column, cell in enumerate(row):
            for polygon in SHAPES.get(cell.character, []):
                inks[cell.ink] += outline(polygon, MARGIN + column * WIDTH, y)
        for column, cells in runs(row, lambda cell: (is_letter(cell), cell.ink, cell.is_bold)):
            if is_letter(cells[0]):
                words.append(word(cells, MARGIN + column * WIDTH, y))
    papers.pop(PAPER, None)

    width, height = max(map(len, rows)) * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
           f' viewBox="0 0 {width} {height}" font-size="{FONT_SIZE}" font-family="Menlo,'
           ' DejaVu Sans Mono, Consolas, Liberation Mono, monospace">')
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>'
    yield from (f'<path fill="{fill}" d="{path}"/>' for fill, path in [*papers.items(), *inks.items()])
    yield from words
    yield "</svg>"


if __name__ == "__main__":
    lines = sys.stdin.buffer.read().decode().splitlines()
    svg = "\n".join(draw([list(read_cells(line)) for line in lines])) + "\n"
    sys.stdout.buffer.write(svg.encode())
