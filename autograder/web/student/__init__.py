"""The pages that students see. No address names a student: each page is that of whoever is signed in."""
