"""Search for better settings, and check the gain on pictures that the search did not see."""
