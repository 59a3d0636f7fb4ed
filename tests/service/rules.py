"""What the hosted service refuses, in the order that it checks."""
import re
import time
from datetime import datetime, timezone

PROFILED_GPUS = {"T4", "L4", "A100", "H100", "B200", "H200"}  # the H200 is the replay's own
NAME_BASES = {"function", "demangled", "mangled"}


class Refusal(Exception):
    def __init__(self, status, detail):
        super().__init__(detail)
        self.status, self.detail = status, detail


class Quota:
    """A rolling window for each leaderboard, and another for its ranked runs."""

    def __init__(self, limit=None, window_s=3600):
        self.limit, self.window_s, self.spent = limit, window_s, {}

    def spend(self, name, mode):
        bucket, now = "leaderboard" if mode == "leaderboard" else "test", time.monotonic()
        times = [at for at in self.spent.get((name, bucket), []) if at > now - self.window_s]
        if self.limit is not None and len(times) >= self.limit:
            wait_s = int(times[0] + self.window_s - now) if times else 0
            raise Refusal(429, f"Rate limit exceeded: {len(times)}/{self.limit} {bucket} "
                               f"submissions per hour. Try again in {wait_s}s.")
        self.spent[name, bucket] = [*times, now]


def field_problem(kind, name, message):
    return {"type": kind, "loc": ["body", name], "msg": message}


def capture_options(request):
    """The options of a profile request. Empty fields are absent, and unknown ones ignored."""
    problems, options = [], {}
    if request.file is None:
        problems.append(field_problem("missing", "file", "Field required"))
    for name, least in (("benchmark_index", 0), ("ncu_launch_count", 1)):
        text = request.form.get(name)
        if text and not re.fullmatch(r"-?\d+", text):
            problems.append(field_problem("int_parsing", name, "Input should be a valid integer, "
                                          "unable to parse string as an integer"))
        elif text and int(text) < least:
            problems.append(field_problem("greater_than_equal", name,
                                          f"Input should be greater than or equal to {least}"))
        elif text:
            options[name] = int(text)
    options.update({name: request.form[name] for name in ("ncu_kernel_name", "ncu_kernel_name_base")
                    if request.form.get(name)})
    if len(options.get("ncu_kernel_name", "")) > 1024:
        problems.append(field_problem("string_too_long", "ncu_kernel_name",
                                      "String should have at most 1024 characters"))
    if problems:
        raise Refusal(422, problems)
    return options


def check_profile_target(gpu, options):
    if gpu.upper() not in PROFILED_GPUS:
        raise Refusal(400, "Hosted NCU profiling requires a supported single NVIDIA GPU")
    if options.get("ncu_kernel_name_base", "function") not in NAME_BASES:
        raise Refusal(400, "ncu_kernel_name_base must be function, demangled, or mangled")


def check_upload(boards, name, gpu, content):
    """The checks that come before the feed opens. Returns the board."""
    if name not in boards:
        raise Refusal(500, "Internal server error while validating leaderboard/GPU: "
                           f"Leaderboard `{name}` does not exist.")
    if gpu not in boards[name]["gpu_types"]:
        raise Refusal(400, f"GPU type '{gpu}' is not supported for leaderboard '{name}'. "
                           f"Supported GPUs: {', '.join(boards[name]['gpu_types'])}")
    if not content:
        raise Refusal(400, "Empty file submitted. Please provide a file with code.")
    if len(content) > 1_000_000:
        raise Refusal(413, "Submission file is too large (limit: 1MB).")
    try:
        text = content.decode()
    except UnicodeDecodeError:
        raise Refusal(400, "Failed to decode submission file content as UTF-8.") from None
    if "stream" in text.lower():
        raise Refusal(500, "Your code contains work on another stream. This is not allowed and may "
                           "result in your disqualification. If you think this is a mistake, "
                           "please contact us.")
    return boards[name]


def check_directives(text, name):
    seen = {}
    for line in text.splitlines():
        if not line.startswith(("#", "//")):
            break
        marker, *words = line.split()
        if marker not in ("#!POPCORN", "//!POPCORN"):
            continue
        if not words:
            raise Refusal(400, "list index out of range")
        key = words[0].lower()
        if len(words) < 2:
            raise Refusal(400, f"!POPCORN directive missing argument: {line}")
        if key not in ("gpu", "gpus", "leaderboard"):
            raise Refusal(400, f"Invalid !POPCORN directive: {key}")
        if key.rstrip("s") in seen:
            raise Refusal(400, f"Found multiple values for !POPCORN directive {key}")
        seen[key.rstrip("s")] = words[1]
    if seen.get("leaderboard", name) != name:
        raise Refusal(400, f"Leaderboard name `{name}` specified in the command doesn't match the "
                           f"one in the submission script header `{seen['leaderboard']}`.")


def check_job(board, request):
    """The checks that a feed reports in an error event."""
    if not request.file_name.endswith((".py", ".cu", ".cuh", ".cpp")):
        raise Refusal(400, "Please provide a Python (.py) or CUDA (.cu / .cuh / .cpp) file")
    check_directives(request.file.decode(), board["name"])
    if board["visibility"] == "closed":
        raise Refusal(403, "You do not have access to this leaderboard")
    deadline, now = datetime.fromisoformat(board["deadline"]), datetime.now(timezone.utc)
    if deadline < now:
        raise Refusal(400, f"The deadline to submit to {board['name']} has passed.\n"
                           f"It was {deadline} and today is {now}.")
