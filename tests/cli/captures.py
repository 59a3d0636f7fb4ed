"""What the tests of the capture readers share."""
from harness import CliTest
from report_files import Report

DURATION = "gpu__time_duration.sum"
DETAILS_HEADER = ('"ID","Process ID","Process Name","Kernel Name","Block Size","Grid Size",'
                  '"Section Name","Metric Name","Metric Unit","Metric Value"\n')


def details(*rows):
    """A details CSV from rows of (launch, kernel, label, unit, value)."""
    return DETAILS_HEADER + "".join(
        f'"{launch}","7","app","{kernel}","(32, 1, 1)","(4, 1, 1)","Section","{label}","{unit}",'
        f'"{value}"\n' for launch, kernel, label, unit, value in rows)


def values(launch):
    return {name: metric["value"] for name, metric in launch["metrics"].items()}


def warning_ids(document):
    return [warning["id"] for warning in document["warnings"]]


class CaptureTest(CliTest):
    def read(self, content, *args, **options):
        """Every metric of a file, given as its path or its content."""
        path = self.write("capture", content) if isinstance(content, (str, bytes)) else content
        return self.popcorn_json("metrics", path, "--metric", "*", *args, **options)

    def refusal(self, content, status=2):
        error = self.read(content, status=status)["error"]
        return f"{error['message']}\n{error['hint']}"

    def require_report_reader(self):
        empty = self.popcorn("metrics", "-", input=Report().bytes(), status=2)
        if "built without" in empty.stderr:
            self.skipTest("built without POPCORN_NCU_REP")
