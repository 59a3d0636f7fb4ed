"""Builds small .ncu-rep files and cubins, and run directories from the recorded results."""
import base64
import io
import json
import struct
import zipfile

from harness import DATA

ZOO = DATA / "zoo"
ENTRY = 0x7F0000001000
SAMPLES = "smsp__pcsamp_warps_issue_stalled_"


def varint(value):
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out + bytes([value]))


def message(*fields):
    """Encodes (number, value) pairs; the value's type chooses the wire type."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        elif isinstance(value, float):
            out += varint(number << 3 | 1) + struct.pack("<d", value)
        else:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


def chunk(data):
    return struct.pack("<I", len(data)) + data


def value_of(value):
    return message(({str: 1, float: 3, int: 5}[type(value)], value))


class Report:
    """Blocks in the order in which they are added. The strings come first unless asked."""

    def __init__(self, version=7):
        self.version, self.strings, self.blocks = version, [], []

    def metric(self, name, value):
        """A dict is a list of instances, and its sum is the launch's value."""
        if name not in self.strings:
            self.strings.append(name)
        instances = value if isinstance(value, dict) else {}
        return message(
            (1, self.strings.index(name)),
            (2, value_of(sum(instances.values()) if instances else value)),
            *((3, message((1, value_of(key)), (2, value_of(item))))
              for key, item in instances.items()))

    def block(self, count_field, item):
        self.blocks.append(chunk(message((count_field, 1), (5, len(item) + 4))) + chunk(item))
        return self

    def kernel(self, name, metrics, *fields):
        return self.block(2, message(
            (1, 5), (5, "_Z1kv"), (6, name), (7, ""), (10, message((1, 8), (2, 2), (3, 1))),
            (11, message((1, 64), (2, 1), (3, 1))),
            *((13, self.metric(*pair)) for pair in metrics.items()),
            (15, message((1, 1))), *fields))

    def module(self, cubin=None, sources=(), functions=()):
        return self.block(1, message(
            (1, 1), *([(4, cubin)] if cubin else []),
            (8, message(*((1, message((1, path), (2, text))) for path, text in sources))),
            (9, message(*((1, message((1, name), (2, at))) for name, at in functions)))))

    def bytes(self, strings_last=False):
        strings = [chunk(message((4, message(*((1, name) for name in self.strings)))))]
        blocks = self.blocks + strings if strings_last else strings + self.blocks
        return b"NVR\0" + chunk(message((1, self.version))) + b"".join(blocks)


def line_program(sequences, start):
    """Returns a DWARF 2 unit, and where each sequence's address lies in it."""
    header = (bytes([1, 1, 0xFB, 14, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1]) + b"C:\\src\\.\\\0\0"
              + b"k.cu\0\1\0\0" + b"/usr/include/inline.h\0\0\0\0" + b"\0" + b"\0" * 4)
    program, operands = b"", []
    for rows in sequences:
        operands.append(10 + len(header) + len(program) + 3)
        program += b"\0\x09\x02" + struct.pack("<Q", start)
        offset, line = 0, 1
        for to_offset, file, to_line in rows:
            program += (b"\x02" + varint(to_offset - offset) + b"\x04" + varint(file) + b"\x03"
                        + bytes([(to_line - line) & 0x7F]) + b"\0\x03\x90\0\0" + b"\x01")
            offset, line = to_offset, to_line
        program += b"\x02" + varint(0x100 - offset) + b"\0\x01\x01"
    return chunk(struct.pack("<HI", 2, len(header)) + header + program), operands


def cubin(functions, relocations="rela", load_address=0):
    """`functions` maps a symbol to its rows of (offset, file, line). Each has 0x100 bytes."""
    lines, operands = line_program(functions.values(), load_address)
    names, symbols, entries = b"\0", bytes(24), b""
    for number, (name, operand) in enumerate(zip(functions, operands), 1):
        symbols += struct.pack("<IBBHQQ", len(names), 0x12, 0, number, load_address, 0x100)
        names += name.encode() + b"\0"
        entries += struct.pack("<QII", operand, 2, number) + bytes(8 * (relocations == "rela"))
    sections = [("", b""), *((".text." + name, bytes(0x100)) for name in functions),
                (".symtab", symbols), (".strtab", names), (".debug_line", lines),
                (f".{relocations}.debug_line", entries)]
    titles = b"".join(name.encode() + b"\0" for name, _ in sections) + b".shstrtab\0"
    body, table, title = b"", b"", 0
    for name, data in [*sections, (".shstrtab", titles)]:
        table += struct.pack("<I20xQQ24x", title, 64 + len(body), len(data))
        body, title = body + data, title + len(name) + 1
    return (b"\x7fELF\2\1".ljust(40, b"\0")
            + struct.pack("<Q10xHHH", 64 + len(body), 64, len(sections) + 1, len(sections))
            + body + table)


def sampled_report(code=None, functions=()):
    """One launch with samples at offsets 0x10 and 0x20, and in a function at 0x1000."""
    report = Report()
    report.module(code, [("C:/src//k.cu", "one\r\n  two\r\nthree\r\nfour\r\n")])
    report.kernel("k", {
        "gpu__time_duration.sum": 1000.0,
        "launch__function_pcs": {0: ENTRY},
        SAMPLES + "wait": {ENTRY + 0x10: 100, ENTRY + 0x20: 20, ENTRY + 0x1000: 7},
        SAMPLES + "wait_not_issued": {ENTRY + 0x10: 90},
        SAMPLES + "barrier": {ENTRY + 0x20: 200},
        "memory_l1_sectors_shared": {ENTRY + 0x10: 64, ENTRY + 0x20: 500},
        "derived__memory_l1_sectors_shared_excessive": {ENTRY + 0x10: 62}})
    return report.module(functions=functions)


def traces(result):
    """The zip of each run of a recorded result, and the result's metadata."""
    data = json.loads((DATA / "results" / f"{result}.json").read_text())
    return ([base64.b64decode(run["profile"]["trace"]) for run in data["runs"].values()],
            data["profile_metadata"])


def zip_of(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def write_rust_run(folder, zips, metadata):
    """A run as the Rust client leaves it. A zip of None is a shape that failed."""
    results = folder / "result-0"
    results.mkdir(parents=True)
    kept = {"leaderboard": "transpose", "gpu": "H200", "profile_metadata": metadata}
    (results / "manifest.json").write_text(json.dumps(kept))
    for slot, data in enumerate(zips):
        if data:
            (results / f"profile-{slot}.zip").write_bytes(data)
            zipfile.ZipFile(io.BytesIO(data)).extractall(results / f"profile-{slot}")
    return kept


def write_run(folder, zips, metadata, statuses=None, **members):
    kept = write_rust_run(folder, zips, metadata)
    benchmarks = [
        {"index": int(index), "spec": "; ".join(f"{key}: {value}" for key, value in spec.items()),
         "status": statuses[slot] if statuses else "ok",
         "archive": zips[slot] and f"result-0/profile-{slot}.zip",
         "directory": zips[slot] and f"result-0/profile-{slot}",
         "error": None if zips[slot] else "the kernel crashed"}
        for slot, (index, spec) in enumerate(metadata["benchmark_specs"].items())]
    (folder / "manifest.json").write_text(json.dumps({
        "format_version": 1, "status": "complete", "backend": "hosted", **kept,
        "submission": {"name": "naive.py"}, "benchmarks": benchmarks, **members}))
    return folder
