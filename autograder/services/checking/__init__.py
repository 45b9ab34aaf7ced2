"""The server's second child: it takes uploads in, reads them back to their senders, and grades them for staff.

It has one thread of its own, which never waits for a job or for an assignment's lock.
"""
