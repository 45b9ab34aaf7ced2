"""Speak LTI 1.3 to a learning platform. Nothing here touches the course: `services/lti/` does."""
