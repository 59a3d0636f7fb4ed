"""Sums up wrong output where it lies, so that a gigabyte of it becomes a few thousand numbers."""
import math
from typing import Any, Dict, List, NamedTuple, Optional

from popcorn_runner import buffers
from popcorn_runner.checker import Comparison

MAP_SIDE = 64
SAMPLE = 1 << 22
LONGEST_PERIOD = 1 << 16
# An element fits an explanation if that leaves less than this share of its error, and of the
# values' spread. Any large error is nearly a constant one beside values that hardly differ.
FIT = 0.05

Facts = Dict[str, Any]


class Mismatch(NamedTuple):
    name: str  # of the tensor in the result
    received: Any
    expected: Any  # or None
    wrong: Any


def name_among(tensor: Any, outputs: Dict[str, Any]) -> Optional[str]:
    """A checker may have converted the output before it compared it."""
    for name, output in outputs.items():
        if output.shape == tensor.shape and buffers.is_same(output.to(tensor), tensor):
            return name
    return None


def find(failures: List[Comparison], outputs: Dict[str, Any]) -> Optional[Mismatch]:
    """A checker of properties, such as a residual's, has no expected values to offer."""
    torch = buffers.torch_module()
    for pair, wrong in failures:
        for received, expected in (pair, pair[::-1]) if pair else ():
            name = name_among(received, outputs)
            if name is not None:
                return Mismatch(name, outputs[name].detach(), expected.detach(), wrong)
    for name, output in outputs.items():
        if output.is_floating_point() and not bool(torch.isfinite(output).all()):
            return Mismatch(name, output.detach(), None, ~torch.isfinite(output))
    for pair, wrong in failures:
        for name, output in outputs.items():
            if not pair and output.dim() > 2 and wrong.shape == output.shape[:1]:
                entries = wrong.reshape(-1, *[1] * (output.dim() - 1))
                return Mismatch(name, output.detach(), None, entries.expand(output.shape))
    return None


def count(mask: Any) -> int:
    return int(mask.count_nonzero())


def extent(hits: Any) -> List[int]:
    """Of a vector that has some: how many are set, the first and the last."""
    marks = hits.to(buffers.torch_module().uint8)
    return [count(hits), int(marks.argmax()), len(marks) - 1 - int(marks.flip(0).argmax())]


def periods(hits: Any, first: int) -> List[int]:
    """Powers of two, and the usual distance from one run of wrong indexes to the next."""
    window = hits[first:first + SAMPLE]
    starts = (window[1:] & ~window[:-1]).nonzero().flatten() + 1
    found = {1 << power for power in range(1, LONGEST_PERIOD.bit_length())}
    if len(starts):
        found.add(int(starts.diff(prepend=starts.new_zeros(1)).cpu().mode().values))
    return sorted(period for period in found if 2 * period <= len(hits))


def describe_axis(wrong: Any, axis: int) -> Facts:
    hits = wrong
    for other in reversed(range(wrong.dim())):
        hits = hits.any(other) if other != axis else hits
    spread, tiles = extent(hits), []
    for period in periods(hits, spread[1]):
        whole = len(hits) // period * period
        places = hits[:whole].reshape(-1, period).any(0)
        places[:len(hits) - whole] |= hits[whole:]
        tiles.append([period, *extent(places)])
    return {"size": len(hits), "hits": spread, "tiles": tiles}


def right_corner(wrong: Any) -> Optional[List[int]]:
    """The rows and columns that are right in every matrix, if only its two far edges are wrong."""
    plane = wrong.reshape(-1, *wrong.shape[-2:]).any(0)
    if not bool(plane[:, 0].any() and plane[0].any()):
        return None
    rows, columns = extent(plane[:, 0])[1], extent(plane[0])[1]
    return [rows, columns] if rows and not count(plane[:rows, :columns]) else None


def draw(wrong: Any) -> List[List[float]]:
    """The wrong share of each cell. Rows are all the axes but the last."""
    torch, plane = buffers.torch_module(), wrong.reshape(-1, wrong.shape[-1])
    rows, columns = (min(size, MAP_SIDE) for size in plane.shape)
    return [torch.stack([cell.count_nonzero() / cell.numel()
                         for cell in band.tensor_split(columns, 1)]).tolist()
            for band in plane.tensor_split(rows)]


def some_places(wrong: Any) -> Any:
    """Flat indexes of wrong elements, from all over the output."""
    flat = wrong.reshape(-1)
    step = 1 if count(flat) <= SAMPLE else len(flat) // SAMPLE | 1
    places = flat[::step].nonzero().flatten() * step
    return places if len(places) else flat[:extent(flat)[1] + SAMPLE].nonzero().flatten()


def describe_values(mismatch: Mismatch, places: Any) -> Facts:
    """How well each of some simple faults would account for the wrong elements."""
    expected = mismatch.expected.reshape(-1)
    got, wanted = (flat[places].double() for flat in (mismatch.received.reshape(-1), expected))

    def fit(guess: Any) -> float:
        spread = (guess - guess.nanmedian()).abs().nanmean()
        allowed = FIT * (got - wanted).abs().clamp(max=spread)
        return count((got - guess).abs() <= allowed) / len(places)

    factor, offset = (got / wanted).nanmedian(), (got - wanted).nanmedian()
    facts = {"got": float(got[0]), "wanted": float(wanted[0]),
             "factor": float(factor), "factor_fit": fit(wanted * factor),
             "offset": float(offset), "offset_fit": fit(wanted + offset),
             "previous_fit": fit(expected[(places - 1).clamp(min=0)]),
             "next_fit": fit(expected[(places + 1).clamp(max=len(expected) - 1)])}
    if mismatch.expected.dim() > 1:
        facts["transposed_fit"] = fit(mismatch.expected.transpose(-1, -2).reshape(-1)[places])
    return facts


def describe_errors(mismatch: Mismatch) -> Facts:
    """Of all the elements, right and wrong: rounding touches nearly each, and none by much."""
    step = mismatch.wrong.numel() // SAMPLE | 1
    got, wanted = (tensor.reshape(-1)[::step].double()
                   for tensor in (mismatch.received, mismatch.expected))
    error = (got - wanted).abs()
    return {"relative_error": float(error.norm() / wanted.norm()),
            "typical_error": float((error / wanted.abs()).nanmedian())}


def describe(mismatch: Mismatch) -> Facts:
    wrong = mismatch.wrong.reshape(mismatch.wrong.shape or (1,))
    received, places = mismatch.received.reshape(wrong.shape), some_places(wrong)
    facts = {"name": mismatch.name, "type": str(received.dtype).split(".")[-1],
             "total": wrong.numel(), "wrong": count(wrong), "example": int(places[0]),
             "nan": count(received.isnan() & wrong), "infinite": count(received.isinf() & wrong),
             "zero": count((received == 0) & wrong),
             "axes": [describe_axis(wrong, axis) for axis in range(wrong.dim())],
             "map": [[math.ceil(100 * share) for share in row] for row in draw(wrong)]}
    if wrong.dim() > 1:
        facts["right_corner"] = right_corner(wrong)
    if wrong.dim() > 1 and wrong.shape[-1] == wrong.shape[-2]:
        facts.update(above=count(wrong.triu(1)), below=count(wrong.tril(-1)))
    if mismatch.expected is not None:
        facts.update(describe_values(mismatch, places), **describe_errors(mismatch))
    return facts


def still_filled(mismatch: Mismatch, byte: int) -> int:
    """How many of the wrong elements hold what their memory was filled with."""
    received = buffers.bits(mismatch.received)
    filling = int.from_bytes(bytes([byte]) * received.element_size(), "little")
    return count((received == filling) & mismatch.wrong)
