"""The ratio of two times, from pairs that were taken side by side."""
import math
import statistics
from collections import Counter
from typing import List, NamedTuple, Tuple

# Of the pairs, at each end. With a coarse clock most are ties, and the rest are all the evidence.
TRIMMED, TRIMMED_WITH_TIES = 0.2, 0.02


class Ratio(NamedTuple):
    pairs: int
    log_ratio: float  # of the second to the first
    error: float  # the standard error of that
    time_ns: float  # the second's typical time


def trimmed_mean(values: List[float]) -> Tuple[float, float]:
    """With its standard error, by Tukey and McLaughlin."""
    values = sorted(values)
    [(_, ties)] = Counter(round(value, 5) for value in values).most_common(1)
    cut = int((TRIMMED_WITH_TIES if ties > max(len(values) / 4, 2) else TRIMMED) * len(values))
    kept = values[cut:len(values) - cut]
    mean = math.fsum(kept) / len(kept)
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = math.fsum(winsorised) / len(values)
    squares = math.fsum((value - centre) ** 2 for value in winsorised)
    return mean, math.sqrt(squares / (len(kept) * (len(kept) - 1)))


def estimate(pairs: List[Tuple[float, float]]) -> Ratio:
    """Needs two pairs. Stray delays are trimmed off, but not slow calls that one side keeps having.

    Those count, because the leaderboard takes the mean.
    """
    count = len(pairs)
    log_ratio, error = trimmed_mean([math.log(second / first) for first, second in pairs])
    means = [math.fsum(times) / count for times in zip(*pairs)]
    squares = math.fsum((second / means[1] - first / means[0]) ** 2 for first, second in pairs)
    of_means, its_error = math.log(means[1] / means[0]), math.sqrt(squares / count / (count - 1))
    if abs(of_means - log_ratio) > 3 * (its_error + error):
        log_ratio, error = of_means, its_error
    # For a t distribution: few pairs say little about their own spread.
    error *= 1 + 6 / (count - 1)
    return Ratio(count, log_ratio, error, statistics.median(second for _, second in pairs))
