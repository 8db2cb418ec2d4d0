"""The peers' two ways of clustering, from the cosine of every pair of stories."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

Cosines = NDArray[np.float32]
Clusters = NDArray[np.intp]

THRESHOLDS = np.arange(0.05, 0.91, 0.025)
# The standard deviation of the Gaussian decay.
DECAY_DAYS = (1, 3, 7, 30, np.inf)


def single_pass(
    cosines: Cosines, days: NDArray[np.float64], threshold: float, decay: float
) -> Clusters:
    """Each story joins the nearest centroid, if it is near enough once decayed by its age."""
    clusters = np.zeros(len(cosines), np.intp)
    sizes, day_sums, squared_norms = np.zeros((3, len(cosines)))
    count = 0
    for story, day in enumerate(days):
        products = np.bincount(clusters[:story], cosines[story, :story], minlength=count + 1)
        gaps = day - day_sums[:count] / sizes[:count]
        fits = (
            products[:count] / np.sqrt(squared_norms[:count]) * np.exp(-((gaps / decay) ** 2) / 2)
        )
        # Founding a cluster competes with the others, at the threshold.
        chosen = clusters[story] = np.append(fits, threshold).argmax()
        count += chosen == count
        sizes[chosen] += 1
        day_sums[chosen] += day
        squared_norms[chosen] += 2 * products[chosen] + 1
    return clusters


def online_clusterings(cosines: Cosines, days: NDArray[np.float64]) -> Iterator[Clusters]:
    """A single pass at each threshold and decay."""
    for decay in DECAY_DAYS if np.ptp(days) else [np.inf]:
        for threshold in THRESHOLDS:
            yield single_pass(cosines, days, threshold, decay)


def batch_clusterings(cosines: Cosines) -> Iterator[Clusters]:
    """Average linkage over the whole split, cut at each threshold."""
    tree = linkage(np.maximum(1 - squareform(cosines, checks=False), 0), "average")
    for threshold in THRESHOLDS:
        yield fcluster(tree, 1 - threshold, "distance")
