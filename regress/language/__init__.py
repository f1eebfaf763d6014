"""R's expression language: parse it, evaluate it and write it back. Nothing here knows about models."""
