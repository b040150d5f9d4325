"""The faces of LeukoStation: the command, the window and the PDF."""
