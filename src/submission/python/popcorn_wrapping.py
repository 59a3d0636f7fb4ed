# What any wrapper of popcorn's needs to leave the kernel and its input as they are. This text is
# also appended to a submission, so each name in it starts with "popcorn".
import typing as popcorn_typing

PopcornAny = popcorn_typing.Any


def popcorn_copy(value: PopcornAny) -> PopcornAny:
    """A deep copy, in which tensors keep their strides and offsets and share what they shared."""
    import collections
    import copy
    import types

    tensor: PopcornAny
    try:
        from torch import Tensor
        tensor = Tensor
    except ImportError:
        tensor = ()
    shared = (type, types.ModuleType, types.FunctionType, str, int, float)
    visited: PopcornAny = {}
    memo: PopcornAny = {}

    def attributes(item: PopcornAny) -> PopcornAny:
        try:
            return object.__getattribute__(item, "__dict__")
        except AttributeError:
            return {}

    def members(item: PopcornAny) -> PopcornAny:
        found = list(attributes(item).values())
        for kind in type(item).__mro__:
            if "__slots__" in vars(kind):
                found += [getattr(item, name, None) for name, slot in vars(kind).items()
                          if isinstance(slot, types.MemberDescriptorType)]
        if isinstance(item, dict):
            return found + list(item.values())
        if isinstance(item, (tuple, list, set, frozenset, collections.deque)):
            return found + list(item)
        return found

    def copied(item: PopcornAny) -> PopcornAny:
        return memo.get(id(item), item)

    def rebuilt(item: PopcornAny) -> PopcornAny:
        """Without the constructor, which in a subclass may take any arguments."""
        kind: PopcornAny = type(item)
        twin: PopcornAny
        if isinstance(item, tuple):
            twin = tuple.__new__(kind, map(copied, item))
        else:
            twin = kind.__new__(kind)
            for key, member in item.items():
                twin[key] = copied(member)
        attributes(twin).update({name: copied(part) for name, part in attributes(item).items()})
        return twin

    def copy_one(item: PopcornAny) -> PopcornAny:
        if isinstance(item, tensor):
            try:
                if item.is_leaf:
                    return copy.deepcopy(item, memo)
                return copy.deepcopy(item.detach(), memo).requires_grad_()
            except (RuntimeError, TypeError):
                return item.clone()
        if isinstance(item, tuple) and hasattr(item, "_fields"):
            return rebuilt(item)
        # A second owner of a handle would free it twice.
        if hasattr(type(item), "__del__"):
            return item.clone() if hasattr(type(item), "clone") else item
        try:
            return copy.deepcopy(item, memo)
        except MemoryError:
            raise
        except Exception:
            # Such as a lock or a process group, which has no second of its kind.
            return rebuilt(item) if isinstance(item, dict) else item

    def visit(item: PopcornAny) -> None:
        """Members come first, so that one which cannot be copied leaves the others copied."""
        if id(item) in visited or isinstance(item, shared):
            return
        visited[id(item)] = item
        for member in members(item):
            if isinstance(member, types.ModuleType) or type(member) is object:
                memo[id(member)] = member
            else:
                visit(member)
        memo[id(item)] = copy_one(item)

    try:
        visit(value)
        return copied(value)
    finally:
        # `visit` refers to itself, and would hold every tensor until the next garbage collection.
        visited.clear()
        memo.clear()


def popcorn_wrap(inner: PopcornAny, call: PopcornAny, name: str) -> PopcornAny:
    """Something that is `inner`, known by this name, in all but that calling it runs `call`."""
    kind: PopcornAny = type(inner)
    own = {"__call__": call, "__wrapped__": inner, "__reduce_ex__": lambda protocol: name}

    class Wrapped:
        __call__ = staticmethod(call)

        def __getattribute__(self, attribute: str) -> PopcornAny:
            return own[attribute] if attribute in own else getattr(inner, attribute)

        def __setattr__(self, attribute: str, value: PopcornAny) -> None:
            kind.__setattr__(inner, attribute, value)

        def __delattr__(self, attribute: str) -> None:
            kind.__delattr__(inner, attribute)

        def __repr__(self) -> str:
            return repr(inner)

    return Wrapped()
