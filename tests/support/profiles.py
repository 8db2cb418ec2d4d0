import numpy as np

from newsloom.analysed import Kind
from newsloom.store.profile import PROFILE, cell_of, set_weights


def profile(weights):
    """Of one story whose terms, given by id, are words of its body."""
    record = np.zeros(1, PROFILE)[0]
    record["length"], record["support"] = len(weights), 1
    record["terms"]["id"][: len(weights)] = sorted(weights)
    record["terms"]["cell"] = cell_of(Kind.CONTENT, 9)
    set_weights(record, np.array([weights[term] for term in sorted(weights)], np.float32))
    record["magnitudes"] = record["magnitudes"] > 0
    return record
