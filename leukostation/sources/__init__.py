"""Where pictures come from: files, video, a camera, a watched folder and the practice slide."""
