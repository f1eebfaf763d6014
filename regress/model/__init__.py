"""The fitted model. Its methods join the stages and attach labels, with a file for each area."""
