"""Least squares and the statistics that follow from it, on arrays. Nothing here knows pandas, formulas or text."""
