"""What a report says: its opening, its caveats, and then a file for each topic."""
