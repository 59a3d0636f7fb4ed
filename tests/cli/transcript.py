"""A session of commands as text, and its comparison with the golden file of the same name.

POPCORN_GOLDEN=update writes the golden files again. Read what git then shows as changed.
"""
import difflib
import json
import os
import re
import shlex

from harness import DATA

GOLDEN = DATA / "golden"
IS_UPDATING = os.environ.get("POPCORN_GOLDEN") == "update"
VARYING = [
    (r"popcorn-profile-\d{8}-\d{6}-\w{6}", "popcorn-profile-STAMP"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:PORT"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?", "DATE"),
    (r"(?m)^\[\d+:\d\d\] .*\n", ""),  # progress
    (r"popcorn \d+\.\d+\.\d+", "popcorn VERSION"),
    (r'("(?:version|cpu|platform|hostname|client_version|task_sha256)": )".*"', r'\1"..."'),
    (r"(?<=DATE  )\d{5} days", "##### days"),
    (r"(?<=python  works   )[\d.]+", "VERSION"),
]


def steady(text, places):
    """Without what differs from one run to the next. `places` maps paths to their stand-ins."""
    for path, name in places.items():
        text = text.replace(str(path), name)
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def styled(screen):
    """What a terminal shows, with its style's number before each word that has one."""
    shown, style = "", "0"
    for code, text in re.findall(r"\033\[(\d+)m|([^\033]+)", screen.replace("\r\n", "\n")):
        style = code or style
        shown += text if style == "0" else re.sub(r"\S+", rf"‹{style}›\g<0>", text)
    return shown


def entry(args, status, parts):
    lines = [f"$ {shlex.join(['popcorn', *map(str, args)])}\n"]
    for title, text in parts.items():
        if text:
            lines.append(f"--- {title}\n{text}" + "\n(no newline)\n" * (not text.endswith("\n")))
    return "".join(lines) + f"--- exit {status}\n\n"


def check(test, name, actual):
    golden = GOLDEN / f"{name}.txt"
    if IS_UPDATING:
        golden.write_text(actual, encoding="utf-8")
    expected = golden.read_text(encoding="utf-8")
    changes = list(difflib.unified_diff(expected.splitlines(), actual.splitlines(), lineterm=""))
    if changes:
        test.fail(f"{golden} differs:\n" + "\n".join(changes[2:120]))


def member_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from member_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from member_paths(member, f"{path}.{key}")


def json_members(text):
    """Each member of the JSON documents in a transcript, as "SCHEMA .path[].name"."""
    documents = map(json.loads, re.findall(r"(?ms)^\{\n.*?^\}$", text))
    return {f"{document.get('schema', 'plain')} {path}"
            for document in documents for path in member_paths(document)}
