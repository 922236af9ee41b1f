"""Score methods against gold answers: data, sweeps, stores, reports and the command line."""
