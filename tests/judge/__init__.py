"""Put the same questions to R and to `regress`, and compare the answers. See `python -m tests.judge --help`.

grammar, tables -> cases (and corners) -> questions -> ask (answer.R) -> compare (faults, departures, evidence)
"""
