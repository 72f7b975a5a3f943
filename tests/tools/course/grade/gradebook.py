"""COLUMN=: the instructor's own export with one column filled, and every other byte as it was."""

import re

from course.command import Problem
from course.grade.roster import Roster, Row
from course.grade.student import Student

# Canvas exports "Week 1 (4711)", and Moodle's gradebook "Assignment: Week 1 (Real)".
AS_EXPORTED = r"([^:]+: )?{name}( \((\d+|Real)\))?"
MAXIMUM = "maximumgrade"  # a column of Moodle's grading worksheet
EMPTY, EXCUSED = ("", "-"), "EX"


class Gradebook:
    def __init__(self, roster: Roster, name: str) -> None:
        self.roster = roster
        self.place = self.find(name)
        self.maxima = [self.maximum(row) for row in roster.rows]  # refused before any grading

    def find(self, name: str) -> int:
        titles = [title.strip() for title in self.roster.titles]
        is_worksheet = {"identifier", "grade"} <= set(self.roster.heading)
        for pattern in "{name}", AS_EXPORTED, "Grade" if is_worksheet else "{name}":
            wanted = re.compile(pattern.format(name=re.escape(name)), re.I)
            places = [place for place, title in enumerate(titles) if wanted.fullmatch(title)]
            if len(places) == 1:
                return places[0]
            if places:
                break
        listed = "".join(f"\n  {title}" for title in titles)
        raise Problem(f"COLUMN={name} must name exactly one of the roster's columns:{listed}")

    def maximum(self, row: Row) -> str:
        """As the file gives it, or empty."""
        if "scale" in self.roster.heading:
            raise Problem("This worksheet is graded on a scale. COLUMN needs one with points.")
        if MAXIMUM in self.roster.heading:
            text = row.cell(self.roster.heading.index(MAXIMUM))
        else:
            text = self.roster.points_possible.cell(self.place)
        if not re.fullmatch(r"(\d[\d., \xa0]*)?", text):
            raise Problem(f"COLUMN cannot be filled, since its maximum is '{text}'.")
        return text

    def filled(self, totals: list[tuple[Student, str]], out_of: float) -> tuple[bytes, list[str]]:
        """The new file, and a line for each student whose cell is left alone."""
        lines, left = list(self.roster.lines), []
        has_strangers = any(student.row is None for student, _ in totals)
        for student, total in totals:
            if reason := self.objection(student, total, has_strangers):
                left.append(f"{student.name}: {reason}")
            elif student.row is not None:
                row = self.roster.rows[student.row]
                value = scaled(float(total), out_of, self.maxima[student.row])
                lines[row.line] = with_cell(
                    lines[row.line], self.place, value, self.roster.delimiter
                )
        return "".join(lines).encode(self.roster.encoding, "surrogateescape"), left

    def objection(self, student: Student, total: str, has_strangers: bool) -> str:
        if student.row is None:
            return "matches no one person on the roster"
        old = self.roster.rows[student.row].cell(self.place)
        if student.is_in_doubt or student.may_have_more:
            return "the match is not certain"
        if not total:
            return "a part is to be marked by hand"
        if old.upper() == EXCUSED:
            return "is excused"
        if not student.attempts and old not in EMPTY:
            return "handed in nothing, and already has a mark"
        if not student.attempts and has_strangers:
            return "no work found, but some work matches nobody"
        return ""


def scaled(total: float, out_of: float, maximum: str) -> str:
    """The maximum's last point or comma is its decimal sign, and so the mark's too."""
    whole, sign, fraction = re.split(r"([.,])(?=\d*$)|$", maximum, maxsplit=1)
    most = float(re.sub(r"\D", "", whole) + "." + fraction + "0")
    points = total / out_of * most if most and out_of else total
    return f"{points:.2f}".replace(".", sign or ".")


def with_cell(record: str, place: int, value: str, delimiter: str) -> str:
    """The csv module would change the quotes of the other cells."""
    cell = rf'(?:"(?:[^"]|"")*")?[^{delimiter}\r\n]*'
    body = record.rstrip("\r\n")
    cells = re.findall(rf"({cell}){delimiter}", body + delimiter)
    cells += [""] * (place + 1 - len(cells))
    cells[place] = f'"{value}"' if delimiter in value else value
    return delimiter.join(cells) + record[len(body) :]
