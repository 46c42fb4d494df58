"""Other people's servers and data, installed into the user's cache when a test first needs them."""
