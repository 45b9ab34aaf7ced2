"""The web application: pages over `services/`. No rule of the course lives here."""
