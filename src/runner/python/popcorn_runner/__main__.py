"""python3 popcorn_runner JOB [ARG]...

    serve                    starts the fork server, which ends with its standard input
    stand-by PROFILER... --  starts a second one under a profiler, likewise
    profile PROFILER... -- python3 popcorn_runner JOB [ARG]...
                             runs that command, through the second server if it is for that profiler

The jobs of jobs.py run in a process of the fork server's, or in this one if it will not take them.
POPCORN_SERVER names another server, or is empty for none.
Each step of a command starts here, so little is imported.
"""
import os
import sys


def main(job: str, *args: str) -> None:
    if job == "serve":
        from popcorn_runner import server
        server.start()
    elif job in ("stand-by", "profile", "serve-once"):
        from popcorn_runner import standby
        standby.JOBS[job](list(args))
    else:
        from popcorn_runner import client
        status = client.hand_over(os.environ.get("POPCORN_SERVER", "server"), [job, *args])
        if status is not None:
            client.end_like(status)
        from popcorn_runner import jobs
        sys.exit(jobs.run([job, *args]))


sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
main(*sys.argv[1:])
