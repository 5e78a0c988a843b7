"""What the commands do. Each joins a format, the runner and the views."""
