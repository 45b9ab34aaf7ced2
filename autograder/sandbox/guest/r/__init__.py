"""R in the sandbox. `session` embeds it, `steps` carries out a job, and `readers/` turns its values into plain data."""
