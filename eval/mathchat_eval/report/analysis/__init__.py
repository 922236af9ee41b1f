"""What the runs show: `lineup` matches them, `study` reads, `results` scores, `ranking` tests."""
