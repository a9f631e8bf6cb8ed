"""Small files of our own writing."""

import csv
import io
import json

import openpyxl


def csv_text(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def stamp(seconds, mark="."):
    return f"{int(seconds) // 3600:02}:{int(seconds) // 60 % 60:02}:{seconds % 60:06.3f}".replace(".", mark)


def vtt(*lines):
    return "WEBVTT\n\n" + "".join(
        f"{stamp(2 * i)} --> {stamp(2 * i + 2)}\n{s}\n\n" for i, s in enumerate(lines)
    )


def srt(*lines):
    return "".join(
        f"{i + 1}\n{stamp(2 * i, ',')} --> {stamp(2 * i + 2, ',')}\n{s}\n\n" for i, s in enumerate(lines)
    )


def sbv(*lines):
    return "".join(f"{stamp(2 * i)[1:]},{stamp(2 * i + 2)[1:]}\n{s}\n\n" for i, s in enumerate(lines))


def json3(*lines):
    events = [{"tStartMs": 2000 * i, "segs": [{"utf8": s}]} for i, s in enumerate(lines)]
    return json.dumps({"wireMagic": "pb3", "events": [{"tStartMs": 0, "id": 1}, *events]})


def rolling_vtt(*lines):
    """Each line is typed below the one before, and then shown by itself for an instant."""
    text = "WEBVTT\nKind: captions\nLanguage: en\n\n"
    for i, (above, line) in enumerate(zip([" ", *lines], lines, strict=False)):
        first, *rest = line.split()
        typed = first + "".join(f"<{stamp(2 * i + 1)}><c> {word}</c>" for word in rest)
        text += f"{stamp(2 * i)} --> {stamp(2 * i + 1.99)} align:start position:0%\n{above}\n{typed}\n\n"
        text += f"{stamp(2 * i + 1.99)} --> {stamp(2 * i + 2)} align:start position:0%\n{line}\n \n\n"
    return text
