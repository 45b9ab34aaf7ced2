"""Marking by a person: one question at a time, across the students whom that person looks after."""
