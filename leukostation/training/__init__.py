"""Training the two networks. The only package that imports torch; nothing imports it."""
