"""Find all that a course holds about one student, to export or erase it."""
