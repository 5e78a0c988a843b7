"""The one loop that plays matches, and the workers and clusters that it plays them on."""
