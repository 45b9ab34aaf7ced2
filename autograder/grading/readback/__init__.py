"""Tell a student what the grader reads in their upload.

It has a job of its own, which holds nothing that their notebook does not: no hidden call, test cell or right answer.
So neither what that job prints or raises, nor how long it takes, can say whether an answer is right.
"""
