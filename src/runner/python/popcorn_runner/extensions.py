"""Keeps a copy of each extension that a source builds, so that pairing need not build it again.

Successive edits give an extension the same name, so PyTorch's own cache has only the latest.
POPCORN_BUILD_KEY stands for the compilers and helpers.
"""
import hashlib
import importlib.util
import os
import shutil
import struct
import tempfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Dict, Optional

from popcorn_runner import KEPT, ROOT

MOST_KEPT = 40
ELF_64, SHT_DYNSYM, SYMBOL_BYTES, STB_WEAK, STB_GNU_UNIQUE = b"\x7fELF\2\1", 11, 24, 2, 10
BUILDERS: Dict[str, Callable[..., Any]] = {}


def cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "popcorn", "extensions")


def store(module: ModuleType, folder: Path) -> None:
    """The folder appears whole. Failing costs only a later build."""
    with suppress(OSError):
        cache().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache()) as scratch:
            Path(scratch, "new").mkdir()
            shutil.copy(str(module.__file__), Path(scratch, "new", f"{module.__name__}.so"))
            Path(scratch, "new").rename(folder)
        for old in sorted(cache().iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
            shutil.rmtree(old)


def with_own_statics(library: bytes) -> bytes:
    """The loader gives all libraries one copy of a template's static variable. This stops that."""
    data = bytearray(library)
    if not data.startswith(ELF_64):
        return library
    headers, = struct.unpack_from("<Q", data, 0x28)
    header_size, count = struct.unpack_from("<HH", data, 0x3a)
    for header in range(headers, headers + count * header_size, header_size):
        kind, start, size = struct.unpack_from("<4xI16xQQ", data, header)
        for info in range(start + 4, start + size, SYMBOL_BYTES) if kind == SHT_DYNSYM else ():
            if data[info] >> 4 == STB_GNU_UNIQUE:
                data[info] = STB_WEAK << 4 | data[info] & 0xf
    return bytes(data)


def fetch(folder: Path) -> Optional[ModuleType]:
    """Under a name and a path of its own, or pybind11 and dlopen give an earlier one again."""
    for kept in folder.glob("*.so"):
        with suppress(OSError, ImportError, IndexError, struct.error), \
                tempfile.TemporaryDirectory(dir=ROOT) as scratch:
            os.utime(folder)
            name = f"popcorn_{os.path.basename(scratch)}.{kept.stem}"
            copy = Path(scratch, kept.name)
            copy.write_bytes(with_own_statics(kept.read_bytes()))
            spec = importlib.util.spec_from_file_location(name, copy)
            if spec and spec.loader:
                module = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(module)
                return module
    return None


def keep_builds_of(path: str, reuses: bool = False) -> None:
    """For the builds from now on. With `reuses`, PyTorch's own cache is left as it is."""
    source = Path(path).read_bytes()
    if b"cpp_extension" not in source or not importlib.util.find_spec("torch"):
        return
    from torch.utils import cpp_extension

    def keeping(build: Callable[..., Any]) -> Callable[..., Any]:
        def load(*args: Any, **options: Any) -> Any:
            asked = repr((os.environ.get("POPCORN_BUILD_KEY"), args, options)).replace(ROOT, "")
            folder = cache() / hashlib.sha256(source + asked.encode()).hexdigest()[:32]
            if reuses:
                module = fetch(folder)
                if module:
                    return module
                options["build_directory"] = tempfile.mkdtemp(dir=KEPT)
            built = build(*args, **options)
            if isinstance(built, ModuleType) and hasattr(built, "__file__"):
                store(built, folder)
            return (reuses and fetch(folder)) or built
        return load

    for name in ("load_inline", "load"):
        if hasattr(cpp_extension, name):
            setattr(cpp_extension, name,
                    keeping(BUILDERS.setdefault(name, getattr(cpp_extension, name))))
