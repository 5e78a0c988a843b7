"""The side for Windows 10 and later."""
