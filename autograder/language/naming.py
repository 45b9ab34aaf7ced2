"""Messages give students by id, as commands take them. A page gives their names too."""

from collections.abc import Callable

from autograder.language.message import Message, message_of

STUDENTS = {"student", "students", "classmate", "could_be", "zeroed"}  # a message's values
ABOUT_IDS = ("roster.", "lti.", "people.")  # topics


def with_names(said: object, name: Callable[[str], str], *, is_students: bool = False) -> object:
    """`name` gives back unchanged what is no student's id."""
    if isinstance(said, BaseException):
        said = message_of(said)
    if isinstance(said, Message):
        if said.key.startswith(ABOUT_IDS) or "name" in said.values:
            return said
        fields = {"subject"} if said.key == "lists.about" else STUDENTS
        values = {
            field: with_names(value, name, is_students=is_students or field in fields)
            for field, value in said.values.items()
        }
        return Message(said.key, **values)
    if isinstance(said, list | tuple):
        return [with_names(item, name, is_students=is_students) for item in said]
    return ", ".join(map(name, said.split(", "))) if is_students and isinstance(said, str) else said
