"""Tables as data: reading, varying and recording them. Each module imports pandas only when it meets a table."""
