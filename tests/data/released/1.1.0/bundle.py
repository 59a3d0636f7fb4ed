#
#
#
#
#
#
#
#
#
#
#
#
# the store
#line 14 "kernel.py" // popcorn
#line 0 "" // popcorn
# Made by popcorn bundle. Edit the parts, and not this file.
def _popcorn_unpack(folder: str, main: str, parts: "dict[str, str]") -> str:
    """Writes the parts to a folder beside this file, and has imports and __file__ look there."""
    import os
    import sys

    root = os.path.join(os.path.dirname(os.path.abspath(__file__)), folder)
    for name, text in parts.items():
        path = os.path.join(root, name)
        # A file that is left alone keeps its time, and so is not compiled again.
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(f"{path}.{os.getpid()}", "w", encoding="utf-8") as file:
                file.write(text[1:])
            os.replace(file.name, path)
    sys.path.insert(0, root)
    return os.path.join(root, main)


__file__ = _popcorn_unpack(".popcorn-parts-c7b21a1bd9ef", "kernel.py", {
#line 0 "part.py" // popcorn
"part.py": r'''
def total(n):
# stream
    return n * (n - 1) // 2
''',
#line 0 "" // popcorn
})
#line 14 "kernel.py" // popcorn
from part import total as custom_kernel
