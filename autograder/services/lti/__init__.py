"""The use cases of the connection to a learning platform by LTI."""
