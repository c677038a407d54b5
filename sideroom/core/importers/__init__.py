"""Readers of other tools' files. They yield rows and never touch storage."""
