"""Keep a course over time: its backups, next year's starter, and newer bundled assignments."""
