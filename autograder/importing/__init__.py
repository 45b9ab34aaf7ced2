"""Turn an instructor's solved notebook into a templated assignment.

`notebook` reads it, `statements` cuts up its code, and `running` sees in the sandbox what each statement does.
`sources` finds the data, `answers` what to ask, and `layout` puts both in order. `exercise_file` and
`template_file` write the result, and `trial` verifies it.
"""
