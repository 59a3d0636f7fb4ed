"""The wrappers that popcorn puts around a kernel change neither it nor its input."""
import importlib.util
import shutil
import sys
import unittest

from harness import DATA
from local_harness import LocalTest

# The kernel spoils its input, so a call that shares any of it with an earlier one fails.
KERNEL = '''\
import functools
import torch


def custom_kernel(data, *, same, depth=1):
    """Its own words."""
    if depth:
        return custom_kernel(data, same=same, depth=0)
    torch.launch("transpose_kernel", 600)
    custom_kernel.calls += 1
    assert data.first is same and data.box.values is same and data.options.scale == [2]
    assert type(data).__name__ == "Input" and data.box.lock.acquire(False)
    data.box.lock.release()
    for values in (same, data.slots.values, data.options.scale, data.ordered["a"], data.pair[0]):
        assert values.pop() and not values
    return 7


custom_kernel.calls = 0
custom_kernel.tile = 64
'''
INPUT = '''\
import collections, dataclasses, inspect, pickle, threading, typing


@dataclasses.dataclass(frozen=True)
class Box:
    values: list
    lock: object


class Slots:
    __slots__ = ("values", "unset")


class Options(dict):
    __getattr__ = dict.__getitem__


class Pair(collections.namedtuple("Pair", "a b")):
    def __new__(cls, a):
        return super().__new__(cls, a, 0)


class Input(typing.NamedTuple):
    first: list
    box: Box
    slots: Slots
    options: Options
    ordered: dict
    pair: Pair


def exercise(kernel):
    values, slots = [1], Slots()
    slots.values = [1]
    assert (kernel.__name__, kernel.__doc__, kernel.tile) == ("custom_kernel", "Its own words.", 64)
    assert list(inspect.signature(kernel).parameters) == ["data", "same", "depth"]
    assert inspect.isfunction(kernel) and pickle.loads(pickle.dumps(kernel)) is kernel
    data = Input(values, Box(values, threading.Lock()), slots, Options(scale=[2]),
                 collections.OrderedDict(a=[1]), Pair([1]))
    assert kernel(data, same=values) == 7 and kernel.calls > 0
'''
TENSORS = '''\
import collections, torch
from wrapped import popcorn_copy

base = torch.arange(64.0)
grown = torch.ones(2, requires_grad=True) * 2
views = [base[3:35:2], base.view(8, 8).t(), base[:1].expand(4, 4), base.view(torch.int32)]
data = collections.namedtuple("Data", "base views again grown most size")(
    base, views, base, grown, base.max(0), base.shape)
twin = popcorn_copy(data)
assert twin.base is twin.again and twin.grown.requires_grad and twin.size == base.shape
assert type(twin.most) is type(data.most) and twin.most.values is not data.most.values
for old, new in zip(views, twin.views):
    assert (old.stride(), old.storage_offset()) == (new.stride(), new.storage_offset())
    assert old.dtype == new.dtype and torch.equal(old, new)
twin.base.zero_()
assert base[5] == 5 and not any(view.any() for view in twin.views)
print("true copies")
'''


class Wrappers(LocalTest):
    def profile(self, *changes):
        shutil.copy(DATA / "runner" / "torch.py", self.tools)
        self.env.update(PYTHONPATH=self.tools, TORCH_LOG=self.scratch / "launches")
        (self.tools / "inputs.py").write_text(INPUT)
        self.write("kernel.py", KERNEL)
        task = self.task()
        evaluator = (task / "eval.py").read_text()
        for old, new in (("custom_kernel(n)", "(__import__('inputs').exercise(custom_kernel)"
                          " or n * (n - 1) // 2)"), *changes):
            self.assertIn(old, evaluator)
            evaluator = evaluator.replace(old, new)
        (task / "eval.py").write_text(evaluator)
        result = self.popcorn_json(*self.submission("--profile", "--benchmark-index", 0,
                                                    "--warmup", 2, task=task))
        shape = result["report"]["benchmarks"][0]
        self.assertEqual((shape["status"], shape["call"]["launches"]), ("ok", 1))
        self.assertEqual((self.scratch / "launches").read_text().splitlines(),
                         ["transpose_kernel"] * 2 + ["transpose_kernel custom_kernel"])

    def test_the_appended_wrapper_and_the_tracer(self):
        self.profile()
        self.assertEqual(self.manifest()["wrapper"]["kind"], "appended")

    def test_the_observer_of_an_evaluator_without_a_profile_mode(self):
        self.profile(('in ("test", "profile")', '== "test"'))
        self.assertEqual(self.manifest()["wrapper"]["kind"], "test_mode")

    @unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
    def test_tensors_keep_their_layout_and_share_what_they_shared(self):
        """A profile needs a GPU, so the kernel only keeps the copy that popcorn made of it."""
        self.kernel_with(f"import shutil; shutil.copy(__file__, {str(self.cwd / 'wrapped.py')!r})")
        self.submit("--profile", "--benchmark-index", 0)
        done = self.finish(self.start_program([sys.executable, "-c", TENSORS]))
        self.assertEqual(done.stdout, "true copies\n")
