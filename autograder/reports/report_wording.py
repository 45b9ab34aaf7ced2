"""Word the class report in one language, whatever the languages of the students' notebooks."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.authoring.assignment import Assignment
from autograder.authoring.template import Section
from autograder.language import french_spacing, phrase, phrases
from autograder.language.numbers import in_prose
from autograder.model.result import Verdict
from autograder.reports.rereading import to_reread

NAMED = 8  # students, or questions, on one line
TITLED = ("slips", "errors", "explaining", "marking")  # the topics that give a cause its title


@dataclass(frozen=True)
class Wording:
    """What the source cannot give in this language stays as the verdict has it."""

    language: str
    source: Assignment | None = None  # none for a handwritten assignment, or one that no longer loads
    in_browser: bool = False  # its reader has no terminal

    def say(self, key: str, /, **values: object) -> str:
        if values.get("count") == 1 and f"{key}-one" in phrases(self.language, "report"):
            key = f"{key}-one"
        if self.in_browser and f"{key}-in-browser" in phrases(self.language, "report"):
            key = f"{key}-in-browser"
        return phrase(self.language, f"report.{key}", **values)

    def number(self, value: float, decimals: int = 3) -> str:
        return in_prose(round(value, decimals), self.language, ".10g").replace("-", "−")

    def correlation(self, value: float) -> str:
        return in_prose(value, self.language, ".2f").replace("-", "−")

    def percent(self, share: float) -> str:
        return self.say("percent", number=round(100 * share))

    def first_few(self, words: Sequence[object]) -> str:
        firsts = ", ".join(map(str, words[:NAMED]))
        return self.say("list-more", firsts=firsts, count=len(words) - NAMED) if words[NAMED:] else firsts

    def assignment_title(self) -> str:
        titles = self.source.title if self.source else {}
        return french_spacing(titles.get(self.language) or next(iter(titles.values()), ""), self.language)

    def question_title(self, question: str, verdict: Verdict) -> str:
        section = self._question(question)
        return french_spacing(section.title, self.language) if section else verdict.title or question

    def cause_title(self, question: str, cause: str, verdict: Verdict) -> str:
        if section := self._mistake(question, verdict):
            return french_spacing(section.title, self.language)
        key = f"{cause}-title"
        # An author's mistake may have the name of one of our slips. Only those of `marking` are mistakes too.
        topics = ("marking",) if verdict.mistake else TITLED
        titles = (phrases(self.language, topic).get(key) for topic in topics)
        return next(filter(None, titles), verdict.cause_title or cause)

    def to_reread(self, question: str, verdict: Verdict) -> str:
        section, mistake = self._question(question), self._mistake(question, verdict)
        if not (section and to_reread(verdict)):
            return to_reread(verdict)
        return french_spacing(mistake.see if mistake and mistake.see else section.see, self.language)

    def _question(self, name: str) -> Section | None:
        templates = (part.templates.get(self.language) for part in (self.source.parts if self.source else ()))
        return next((found.questions[name] for found in templates if found and name in found.questions), None)

    def _mistake(self, question: str, verdict: Verdict) -> Section | None:
        section = self._question(question)
        known = section.notes_of("mistake") if section else []
        return next((mistake for mistake in known if mistake.name == verdict.mistake), None)
