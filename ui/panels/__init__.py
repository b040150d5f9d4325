"""The parts of the main window. Each draws the station and asks it for edits; none knows another."""
