"""Prints what a kernel's result depends on besides its own text and the task, as "name: value".

It runs in the evaluator's folder with the evaluator's Python, and imports none of what it finds.
Imports are found in the text, so that one inside a function counts too.
"""
import hashlib
import importlib.util
import os
import re
import sys
from typing import Dict, Iterable, List, Set

# These count whether or not a source imports them, so that any two sources can be compared.
LIBRARIES = ("torch", "pytorch", "triton", "nvidia", "cuda", "cutlass", "cute", "helion", "jax",
             "cupy", "numba", "numpy", "tilelang", "tinygrad", "flash", "aiter", "flydsl", "rocm")
SOURCES = (".py", ".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".c", ".inl", ".hip", ".ptx")
BINARIES = (".so", ".cubin", ".fatbin")
MOST_FILES = 2000

IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+import|import[ \t]+(.+))")
IMPORT_CALL = re.compile(r"""(?:import_module|__import__)\(\s*["'](\w+)""")
INCLUDE = re.compile(r"""#[ \t]*include[ \t]*\\?["<]([^"<>\\\n]+)""")
WORD = re.compile(r"""(?<=["'])([\w~/.+-][\w~/.+ -]{0,1000})(?=["'])""")
PART = re.compile(r'(?m)^#line \d+ "(\w+)[^"\n]*" // popcorn')


def digest(items: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for item in items:
        total.update(hashlib.sha256(item).digest())
    return total.hexdigest()[:16]


def read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def code_below(folder: str) -> List[str]:
    found: List[str] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [os.path.join(parent, name) for name in sorted(names)
                  if name.endswith(SOURCES + BINARIES)]
        if len(found) > MOST_FILES:
            break
    return found


def distributions() -> List[str]:
    """As "torch-2.11.0+cu130"."""
    found = []
    for folder in filter(os.path.isdir, sys.path):
        if os.access(folder, os.R_OK):
            found += sorted(os.path.splitext(name)[0].lower() for name in os.listdir(folder)
                            if name.endswith((".dist-info", ".egg-info")))
    return found


def imported_names(text: str) -> Set[str]:
    names = set(IMPORT_CALL.findall(text))
    for package, listed in IMPORT.findall(text):
        names.update(re.findall(r"(?:^|,)\s*(\w+)", package or listed))
    return names - set(PART.findall(text))


class Search:
    """Follows imports, includes and paths from the working directory's files to those outside."""

    def __init__(self, include_folders: List[str]) -> None:
        self.include_folders = include_folders
        self.distributions = distributions()
        self.helpers: Dict[str, str] = {}
        self.variables: Set[str] = set()
        self.modules: Set[str] = set()
        self.unread = code_below(".")

    def add(self, name: str, files: List[str]) -> None:
        is_here = os.path.abspath(name).startswith(os.getcwd() + os.sep)
        if files and not is_here and name not in self.helpers:
            self.helpers[name] = digest(map(read, files))
            self.unread += files

    def follow_word(self, word: str) -> None:
        if word in os.environ:
            self.variables.add(word)
            word = os.environ[word]
        path = os.path.expanduser(re.sub("^-I", "", word))
        if not os.path.isabs(path):
            return
        if os.path.isdir(path) and path not in self.include_folders:
            self.include_folders.append(path)
            sys.path.insert(1, path)
        elif path.endswith(SOURCES + BINARIES) and os.path.isfile(path):
            self.add(path, [path])

    def follow_file_name(self, name: str, folders: List[str]) -> None:
        for path in (os.path.normpath(os.path.join(folder, name)) for folder in folders):
            if os.path.isfile(path):
                self.add(path, [path])
                return

    def follow_import(self, name: str) -> None:
        try:
            spec = importlib.util.find_spec(name)
        except (ImportError, ValueError):
            return
        if not spec:
            return
        folders = list(spec.submodule_search_locations or [])
        place = folders[0] if folders else spec.origin or ""
        if re.search(r"/(site|dist)-packages/", place):
            if not name.startswith(LIBRARIES):
                versions = [item for item in self.distributions if item.startswith(name.lower())]
                self.helpers[place] = digest([read(spec.origin or ""), str(versions).encode()])
        elif os.path.exists(place) and not place.startswith(os.path.dirname(os.__file__) + os.sep):
            self.add(place, [path for item in folders for path in code_below(item)] or [place])

    def run(self) -> None:
        while self.unread:
            path = self.unread.pop(0)
            text = read(path).decode(errors="replace") if path.endswith(SOURCES) else ""
            words = sorted(set(WORD.findall(text)))
            for word in words:
                self.follow_word(word)
            for name in INCLUDE.findall(text) + [item for item in words if item.endswith(SOURCES)]:
                self.follow_file_name(name, [os.path.dirname(path), *self.include_folders])
            names = imported_names(text) - self.modules if path.endswith(".py") else set()
            self.modules |= names
            for name in sorted(names):
                self.follow_import(name)


def main() -> None:
    """The arguments are the words of a CUDA task's compiler."""
    folders = [word[2:] for word in sys.argv[1:] if word.startswith("-I")]
    search = Search(folders + os.environ.get("CPATH", "").split(":"))
    search.run()
    print("Python:", sys.version.split()[0])
    for name, title in (("torch", "PyTorch"), ("triton", "Triton")):
        print(f"{title}:", *[item for item in search.distributions if item.startswith(name + "-")])
    libraries = [item for item in search.distributions if item.startswith(LIBRARIES)]
    print("a library:", digest(map(os.fsencode, libraries)))
    for path, content in sorted(search.helpers.items()):
        print(f"{ascii(path)[1:-1]}: {content}")
    values = [os.fsencode(f"{name}={os.environ[name]}") for name in sorted(search.variables)]
    if values:
        os.write(3, digest(values).encode())


main()
