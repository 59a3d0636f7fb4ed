"""What popcorn runs beside a Python kernel. It measures and returns data, and judges nothing.

It lies in the folder `kept` of a workspace, whose folder `work` has the task and the submission.
"""
import os

PACKAGE = os.path.dirname(os.path.abspath(__file__))
KEPT = os.path.dirname(PACKAGE)
ROOT = os.path.dirname(KEPT)


class CannotPair(BaseException):
    """Its arguments are a reason that popcorn knows, and a detail. No evaluator catches it."""
