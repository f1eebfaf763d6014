"""From the user's tables, arrays and variables to R's vectors."""
