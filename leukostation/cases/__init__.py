"""A case, its edits and its store."""
