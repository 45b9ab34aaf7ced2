"""Put prose, data, given code and questions in the order of the student's notebook."""

import ast
import re

from autograder.importing import prose
from autograder.importing.answers import Answer
from autograder.importing.items import Code, Data, Item, Question, Text, escaped
from autograder.importing.names import Names
from autograder.importing.notebook import Cell, Note, Notebook
from autograder.importing.sources import Sources
from autograder.importing.statements import PLOTTING, Statement, shown_by
from autograder.language import phrase
from autograder.language.message import Message

NUMBERING = re.compile(r"(?i)^\W*(?:(?:question|exerci[sc]e|task|q)\s*[\d.]*\d\w?|\d+[.)])[\s.:)–—-]*")
POINTS = re.compile(r"(?i)\s*[(\[](\d+(?:[.,]\d+)?)\s*(?:points?|pts?|marks?)[)\]]")


class Layout:
    def __init__(self, notebook: Notebook, sources: Sources, answers: list[Answer], notes: list[Note]):
        self.notebook, self.sources, self.answers, self.notes = notebook, sources, answers, notes
        self.program = sources.program
        self.items: list[Item] = []
        self.title = ""
        self._names = Names(answer.name for answer in answers)
        self._names.taken |= {datum.name for data in sources.data.values() for datum in data}
        self._prompt = ""  # the last prose, until it is known whether a question follows
        self._given: set[Statement] = set()
        self._solved: set[Statement] = set()
        for cell in notebook.cells:
            if cell.is_code:
                self._code_cell(cell)
            else:
                self._prose_cell(cell)
        self._flush_prompt()
        shown = ", ".join(map(str, sorted({each.cell.number for each in self._given - sources.data.keys()})))
        if shown and not any(cell.role == "solution" for cell in notebook.cells):
            notes.append(Note(0, Message("importing.nothing-marked", cells=shown)))

    @property
    def questions(self) -> list[Question]:
        return [item for item in self.items if isinstance(item, Question)]

    def _say(self, key: str, **values: object) -> str:
        return phrase(self.notebook.language, f"importing.{key}", **values)

    # Prose

    def _prose_cell(self, cell: Cell) -> None:
        text, rubric = prose.without_region(cell.source, "MARK SCHEME")
        if cell.role == "text":
            self._flush_prompt()
            self._prompt = self._without_answers(self._without_title(text), cell)
            if rubric:
                self.notes.append(Note(cell.number, Message("importing.rubric-left-out")))
            return
        asked, model = prose.without_region(text, "SOLUTION")
        if cell.role == "written" and not model:
            label = prose.ANSWER_LABEL.search(text)
            asked, model = (
                (text[: label.start()], text[label.end() :]) if label and cell.points is None else ("", text)
            )
        if asked.strip():
            self._flush_prompt()
            self._prompt = asked
        if cell.points is None and not self._prompt and self.questions:  # a comment on the result above
            self.questions[-1].worked.append(model.strip())
            self.notes.append(Note(cell.number, Message("importing.only-in-solution")))
        else:
            self._written(cell, cell.points, model.strip(), rubric=rubric)

    def _without_title(self, text: str) -> str:
        if (
            self.items
            or self.title
            or not (heading := re.match(r"\s*# +(.+)", text))
            or NUMBERING.match(heading[1])
        ):
            return text
        self.title = heading[1].strip()
        return text[heading.end() :].strip()

    def _without_answers(self, text: str, cell: Cell) -> str:
        """A solved notebook comments on its results."""
        paragraphs = text.split("\n\n")
        for question in self.questions:
            number = question.answer.value.number if question.answer else None
            if number and (quoting := [each for each in paragraphs if prose.quotes(each, [number])]):
                question.worked += quoting
                paragraphs = [each for each in paragraphs if each not in quoting]
                said = Message("importing.paragraph-moved", question=question.name)
                self.notes.append(Note(cell.number, said))
        return "\n\n".join(paragraphs)

    def _flush_prompt(self) -> None:
        if self._prompt.strip():
            self.items.append(Text(self._prompt))
        self._prompt = ""

    def _take_prompt(self, cell: Cell) -> tuple[str, str, float | None]:
        """The title, the statement and the announced points. What precedes the last heading stays text."""
        text, title = self._prompt, ""
        self._prompt = ""
        if headings := prose.headings_in(text):
            self._prompt, title, text = (
                text[: headings[-1].start()],
                headings[-1][1],
                text[headings[-1].end() :],
            )
            self._prompt = self._prompt.strip().removesuffix("---")
            self._flush_prompt()
        elif lead := re.match(r"\*\*(.+?)\*\*[ .:]*", text):
            title, text = (lead[1], text[lead.end() :]) if NUMBERING.match(lead[1]) else ("", text)
        if (
            cell.role == "unmarked"
            and cell.is_requested
            and cell.prompt == prose.opening_comment(cell.source)
        ):
            text = f"{text}\n\n{cell.prompt}"
        announced = POINTS.search(title)
        points = float(announced[1].replace(",", ".")) if announced else None
        return NUMBERING.sub("", POINTS.sub("", title)).strip(" *."), text.strip(), points

    def _written(
        self, cell: Cell, points: float | None, model: str, extra: str = "", rubric: str = ""
    ) -> None:
        title, statement, announced = self._take_prompt(cell)
        if points == 0:
            self.notes.append(Note(cell.number, Message("importing.no-points")))
        statement = "\n\n".join(filter(None, [statement, extra]))
        name, title = self._names.fresh(f"written_{cell.number}"), title or self._say("written")
        worked = [model or self._say("no-model")]
        self.items.append(
            Question(name, points or announced or 1, title, statement, worked=worked, rubric=rubric)
        )

    # Code

    def _code_cell(self, cell: Cell) -> None:
        statements = [each for each in self.program.statements if each.cell is cell]
        solved = [each for each in statements if each.part == "solution"]
        answers = [answer for answer in self.answers if answer.last.cell is cell]
        checked = [answer for answer in answers if not answer.obstacle]
        wants_plot = prose.PLOT_REQUEST.search(cell.prompt) and any(
            PLOTTING.search(each.code) for each in solved
        )
        if cell.role == "unmarked" and not (answers or wants_plot) and self._can_be_shown(cell, solved):
            solved = []
        if cell.role != "test" and not (solved or cell.role == "manual"):
            self._flush_prompt()
        first = len(self.items)
        for statement in statements:
            if statement not in solved:
                self._give(statement, first)
            for answer in (answer for answer in checked if answer.last is statement):
                upto = solved if answer is checked[-1] else solved[: solved.index(statement) + 1]
                self._ask(answer, upto, checked)
            if solved[-1:] == [statement] and (wants_plot or not checked or checked != answers):
                self._leave_to_a_person(cell, solved, answers, bool(wants_plot))
        if cell.role in ("manual", "solution") and not statements:
            self._written(cell, cell.points, f"```python\n{cell.source}\n```", self._say("with-code"))

    def _can_be_shown(self, cell: Cell, solved: list[Statement]) -> bool:
        """Code that nobody asked for, and that prepares data, plots or only glances at a variable."""
        if cell.is_requested:
            return False
        prepares = any(each.cell is cell for each in self.sources.data)
        return prepares or all(
            isinstance(each.tree, ast.Expr | ast.Import | ast.ImportFrom) or PLOTTING.search(each.code)
            for each in solved
        )

    def _give(self, statement: Statement, first: int) -> None:
        """`first` is where the cell's items start."""
        if statement in self.sources.data:
            lines = self._give_data(statement, first)
        elif obstacle := self._why_not_given(statement):
            self.notes.append(
                Note(
                    statement.cell.number,
                    Message("importing.left-out", code=statement.quoted, reason=_without_quoting(obstacle)),
                )
            )
            return
        else:
            origins = self.program.origins[statement]
            renamed = [a for a in self.answers if origins.get(a.variable) is a.last and a.name != a.variable]
            lines = [*(f"{answer.variable} = {answer.name}" for answer in renamed), escaped(statement.text)]
        self._given.add(statement)
        if not lines:
            return
        if len(self.items) == first or not isinstance(self.items[-1], Code):
            self.items.append(Code(f"given_{sum(isinstance(item, Code) for item in self.items) + 1}", []))
        if isinstance(code := self.items[-1], Code):
            code.lines += lines

    def _give_data(self, statement: Statement, first: int) -> list[str]:
        """A number stays in the code, where it was. The rest gets a data cell."""
        data = self.sources.data[statement]
        numbers = [f"{datum.variable} = << {datum.name} >>" for datum in data if datum.value.kind == "number"]
        if names := [datum.name for datum in data if datum.value.kind != "number"]:
            # Nothing above reads these names, so the cell's data can all come before its code.
            asked = (at + 1 for at, item in enumerate(self.items) if isinstance(item, Question))
            at = max([first, *asked])
            if at < len(self.items) and isinstance(cell := self.items[at], Data):
                cell.names += names
            else:
                self.items.insert(at, Data(names))
        lines = [
            *numbers,
            *(datum.unpacking for datum in data if datum.value.kind != "number" and datum.unpacking),
        ]
        comments = escaped(statement.comments).strip("\n")
        if statement.remark.strip(" ;"):
            lines = (
                [f"{lines[0]}{escaped(statement.remark)}", *lines[1:]]
                if lines
                else [
                    f"# {', '.join(datum.variable for datum in data)}: {escaped(statement.remark).strip(' ;#')}"
                ]
            )
        return [comments, *lines] if comments else lines

    def _why_not_given(self, statement: Statement) -> str:
        if statement in self.sources.obstacles:
            return self.sources.obstacles[statement]
        for name, origin in self.program.origins[statement].items():
            is_asked = any(a.last is origin and a.variable == name and not a.obstacle for a in self.answers)
            if origin in self._given or is_asked:
                continue
            if isinstance(origin.tree, ast.Import | ast.ImportFrom) and not origin.error:
                self._give(origin, len(self.items) - 1)
                continue
            return Message("importing.needs", name=name)
        return ""

    def _ask(self, answer: Answer, statements: list[Statement], siblings: list[Answer]) -> None:
        cell = answer.last.cell
        title, statement, announced = self._take_prompt(cell) if answer is siblings[0] else ("", "", None)
        if announced and not any(each.points for each in self.notebook.cells):
            for sibling in siblings:
                sibling.points = announced / len(siblings)
        statement = re.sub(rf"`{answer.variable}(?=[`(])", f"`{answer.name}", statement)
        scaffolds = [each.scaffold for each in statements if each.scaffold and each not in self._solved]
        if scaffolds and answer.value.kind != "function":
            statement = "\n".join([statement, "", "```python", *scaffolds, "```"]).strip()
        paragraphs = [statement, self._instruction(answer, statement, len(siblings) > 1)]
        question = Question(answer.name, answer.points, title or f"`{answer.name}`", "", answer)
        question.statement = "\n\n".join(filter(None, paragraphs))
        question.solution = self._solution(answer, statements)
        self.items.append(question)
        if answer.name != answer.variable:
            said = Message("importing.renamed", variable=answer.variable, question=answer.name)
            self.notes.append(Note(cell.number, said))
        if not (statement or self._label(answer) or answer.variable in prose.names_in(cell.prompt)):
            said = Message("importing.unexplained", question=answer.name)
            self.notes.append(Note(cell.number, said))

    def _label(self, answer: Answer) -> str:
        """The words that the notebook prints before it."""
        below = (each for each in self.program.after(answer.last) if each.cell is answer.last.cell)
        shown = (pair for each in below for pair in shown_by(each.tree))
        return answer.last.label or next(
            (label for label, value in shown if ast.unparse(value) == answer.variable), ""
        )

    def _instruction(self, answer: Answer, statement: str, has_siblings: bool) -> str:
        if answer.value.kind == "function":
            signature = f"def {answer.name}({', '.join(answer.value.parameters)}):\n    ..."
            scaffold = answer.last.scaffold.replace(f"def {answer.variable}(", f"def {answer.name}(", 1)
            return f"{self._say('function')}\n\n```python\n{scaffold or _with_defaults(answer) or signature}\n```"
        if (label := self._label(answer)) and (has_siblings or not statement):
            return self._say("store-labelled", name=answer.name, label=label)
        if answer.name in prose.names_in(statement) and not has_siblings:
            return ""
        return self._say("store-part" if has_siblings else "store", name=answer.name)

    def _solution(self, answer: Answer, statements: list[Statement]) -> str:
        """With the earlier code that it needs, if no cell above holds it."""
        lines, instead = [], self.sources.instead
        for statement in statements:
            needed = self.program.behind(statement, keeping=[statement], instead=instead)
            if self.sources.obstacles.keys().isdisjoint(needed):
                lines += [
                    each.text for each in needed if each not in self._given and each not in self._solved
                ]
                self._solved.update(needed)
            if statement is answer.last and answer.name != answer.variable:
                copied = ".copy()" if answer.value.kind in ("list", "array", "table") else ""
                lines.append(f"{answer.name} = {answer.variable}{copied}")
        return escaped("\n".join(lines).strip("\n")) or f"# {self._say('set-above', name=answer.name)}"

    def _leave_to_a_person(
        self, cell: Cell, solved: list[Statement], answers: list[Answer], is_plot: bool
    ) -> None:
        unchecked = [answer for answer in answers if answer.obstacle]
        reasons = [
            Message("importing.by-hand", variable=answer.variable, reason=answer.obstacle)
            for answer in unchecked
        ]
        if is_plot and cell.role != "manual":
            reasons.append(Message("importing.plot-by-hand"))
        elif not answers and cell.role != "manual":
            obstacles = (self.sources.obstacles[each] for each in solved if each in self.sources.obstacles)
            reasons.append(
                Message("importing.cell-by-hand", reason=next(obstacles, Message("importing.no-result")))
            )
        self.notes += [Note(cell.number, reason) for reason in reasons]
        wanted = [f"`{answer.variable}`" for answer in unchecked] + (
            [self._say("the-plot")] if is_plot else []
        )
        extra = self._say("with-code")
        if len(unchecked) < len(answers):
            extra = f"{self._say('remaining', wanted=', '.join(wanted))} {extra}"
        points = cell.points if cell.role == "manual" else sum(answer.points for answer in unchecked) or None
        code = "\n".join(each.text for each in solved).strip("\n")
        self._written(cell, points, f"```python\n{code}\n```", extra)


def _with_defaults(answer: Answer) -> str:
    """The function's stub, with the default values that later cells may count on."""
    tree = answer.last.tree
    return (
        f"def {answer.name}({ast.unparse(tree.args)}):\n    ..." if isinstance(tree, ast.FunctionDef) else ""
    )


def _without_quoting(obstacle: str) -> str:
    """For a sentence that has already quoted the code."""
    if isinstance(obstacle, Message) and "code" in obstacle.values:
        return Message(obstacle.key, **obstacle.values | {"code": Message("importing.it")})
    return obstacle
