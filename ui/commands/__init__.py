"""What each subcommand does. `cli.py` imports one only when it is asked for."""
