"""The methods of a fitted model, with a file or a folder for each area. `linear.py` lists them."""
