# Each Python file follows as plain code, so that the service's checks read it as they would alone.
# It has to run as a module of its own, though. So the files are written to a folder beside this
# one, the main file runs from there, and Python then skips to the last line of this file.
def _popcorn_run(folder: str, main: str, data: "dict[str, bytes]",
                 namespace: "dict[str, object]") -> None:
    import os
    import re
    import sys
    import warnings
    from importlib.machinery import SourceFileLoader
    from typing import Any

    with open(__file__, encoding="utf-8", newline="") as bundle:
        text = bundle.read()
    section = r'^#line 1 "([^"]+)" // popcorn\r?\n(.*?)^#line 0 "" // popcorn\r?\npass( *#)?'
    files = dict(data)
    for name, source, is_cut in re.findall(section, text[text.index("\n_popcorn_run("):],
                                           re.MULTILINE | re.DOTALL):
        source = source[:-1] if is_cut else source
        source = source.replace("if _popcorn_inert_else", "else").replace("_popcorn_inert_", "")
        files[name] = source.encode("utf-8")
    last_line = text.count("\n", 0, text.rindex("\ndel _popcorn_run")) + 2

    root = os.path.join(os.path.dirname(os.path.abspath(__file__)), folder)
    for name, content in files.items():
        path = os.path.join(root, name)
        # A file that is left alone keeps its time, and so is not compiled again.
        if os.path.exists(path):
            with open(path, "rb") as earlier:
                if earlier.read() == content:
                    continue
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as file:
            file.write(content)
        os.replace(file.name, path)

    sys.path.insert(0, root)
    module: Any = type("Module", (), {})()
    module.__dict__ = namespace
    module.__file__ = os.path.join(root, main)
    SourceFileLoader(module.__name__, module.__file__).exec_module(module)

    # Only a trace function may move a frame to another line, as a debugger's "jump" does.
    def skip_files(frame: Any, event: str, argument: Any) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                frame.f_lineno = last_line
            except ValueError as cause:
                raise ImportError("a bundled file cannot run to its end; leave it out") from cause
        frame.f_trace = frame_tracer
        sys.settrace(tracer)

    caller = sys._getframe(1)
    tracer, frame_tracer = sys.gettrace(), caller.f_trace
    caller.f_trace = skip_files
    sys.settrace(lambda *arguments: None)
