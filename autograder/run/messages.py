"""What a child sends: one byte for the kind, four for the length, then the payload."""

READY = b"A"
"""It is confined, and no student code has run yet."""
STEP = b"S"
"""It has begun the numbered step of a request, which gets a time limit of its own."""
POSITION = b"H"
"""The trial and line that it is at, and whether it is importing."""
REFUSAL = b"D"
REPLY = b"R"
LAST_REPLY = b"T"
"""A reply from a child that must not be used again, because a check left threads running."""
CRASH_REPORT = b"F"
"""Not a message, but the first letter of faulthandler's 'Fatal Python error' and traceback."""

MAX_REFUSALS = 20
