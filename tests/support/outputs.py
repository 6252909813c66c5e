"""Reading what commands write."""

import csv


def shape(data):
    """The paths of all keys."""
    if isinstance(data, list):
        return set().union(*map(shape, data))
    if isinstance(data, dict):
        return {(key, *rest) for key, value in data.items() for rest in {(), *shape(value)}}
    return set()


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
