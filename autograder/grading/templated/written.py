"""Find each written answer, wherever the student typed it, and put it in its own cell."""

import re
from dataclasses import replace

from autograder.grading.templated.pieces import Notes, Piece
from autograder.language.message import Message
from autograder.model.variant import Cell
from autograder.release.cells import mention_of


def gather_written(pieces: list[Piece], released: list[Cell], notes: Notes) -> list[Piece]:
    blank = []
    for index, cell in enumerate(released):
        if cell.role != "written":
            continue
        space = [piece for piece in pieces if piece.question == cell.question and piece.source.strip()]
        texts = [piece.source.strip() for piece in space if piece.kind != "code"]
        # With no prose at all, code and comments are the answer, and a person should see them.
        texts = texts or [f"```\n{piece.source}\n```" for piece in space]
        elsewhere = [] if texts else _naming(pieces, released[index - 1])
        texts += [f"```\n{p.source}\n```" if p.kind == "code" else p.source for p in elsewhere]
        merged = [p for p in pieces if p.question == cell.question and (p.kind != "code" or p.index == index)]
        if not texts:
            blank.append(cell.question)
        if holder := next(iter(merged or space or elsewhere), None):
            images = {
                name: image
                for p in merged + elsewhere
                if p.saved
                for name, image in p.saved.attachments.items()
            }
            saved = holder.saved and replace(holder.saved, attachments=images)
            answer = Piece(
                "markdown", "\n\n".join(dict.fromkeys(texts)), saved, index, True, question=cell.question
            )
            at = next(position for position, piece in enumerate(pieces) if piece is holder)
            gone = set(map(id, merged))
            pieces = [piece for piece in [*pieces[:at], answer, *pieces[at:]] if id(piece) not in gone]
    notes.flags += [
        Message("grading.blank-unless-in-statement", question=name, cell=number)
        for name, number in notes.unfamiliar.items()
        if name in blank
    ]
    strays = [piece for piece in _free(pieces) if piece.kind != "code" and not piece.unrun]
    if blank and strays:
        notes.flags.append(
            Message("grading.blank-but-prose", questions=", ".join(blank), cell=strays[0].number)
        )
    return pieces


def _naming(pieces: list[Piece], statement: Cell) -> list[Piece]:
    """The student's prose or comments that name the question, as "Q17" or "Question 17" does."""
    in_prose = re.compile(mention_of(statement))
    return [
        piece
        for piece in _free(pieces)
        if in_prose.search(
            "\n".join(re.findall("#(.*)", piece.source)) if piece.kind == "code" else piece.source
        )
    ]


def _free(pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.own and piece.index is None and piece.source.strip()]
