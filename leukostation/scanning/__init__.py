"""Following the slide as it moves, and counting each cell once."""
