"""The differential, and what a report says of it."""
