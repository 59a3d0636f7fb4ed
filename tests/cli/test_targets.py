"""--on, against a real sshd, a real one-node Slurm and real Podman, all private to these tests."""
import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

from hosted import wait_until
from local_harness import LocalTest, needs

SYSTEM_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


def installed(*programs):
    return all(shutil.which(program, path=SYSTEM_PATH) for program in programs)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class TargetTest(LocalTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="popcorn-target-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        cls.folder.chmod(0o755)
        cls.settings = {}

    @classmethod
    def output(cls, *command):
        return subprocess.run(command, env={**os.environ, **cls.settings}, text=True,
                              capture_output=True, check=True).stdout

    @classmethod
    def daemon(cls, program, *args):
        with open(cls.folder / f"{program}.log", "w") as log:
            process = subprocess.Popen([shutil.which(program, path=SYSTEM_PATH), *args], stdout=log,
                                       stderr=log, stdin=subprocess.DEVNULL,
                                       env={**os.environ, **cls.settings})
        cls.addClassCleanup(process.wait)
        cls.addClassCleanup(process.terminate)

    def setUp(self):
        super().setUp()
        self.env.update(self.settings)


class EveryTarget:
    """What must hold wherever the work runs. `on` holds the target's options."""

    def test_a_profile_comes_back_whole(self):
        self.submit("--profile", *self.on)
        self.assertEqual(self.statuses(), {0: "ok", 1: "ok", 2: "ok"})
        for slot in range(3):
            self.assert_recorded_capture(slot)
        self.assertEqual(os.listdir(self.tmp), [])

    def test_a_score(self):
        self.assertIn("Local score on NVIDIA H200: 0.000",
                      self.submit("--mode", "leaderboard", *self.on).stdout)

    def test_arguments_arrive_unchanged(self):
        self.assert_arguments_arrive(*self.on)

    def test_an_interrupt_cancels_the_work(self):
        self.hanging_kernel()
        self.interrupt_hanging(self.start(*self.submission("--profile", *self.on)))
        wait_until(lambda: not os.listdir(self.tmp))


@needs(installed("sshd", "ssh", "ssh-keygen"), "OpenSSH server")
class Ssh(EveryTarget, TargetTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder, cls.port = cls.folder, free_port()
        for key in ("host", "user"):
            cls.output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{cls.port}
            HostKey {folder}/host
            AuthorizedKeysFile {folder}/user.pub
            AuthenticationMethods publickey
            StrictModes no
            PidFile none
            KexAlgorithms curve25519-sha256
            SetEnv HOME={folder}
            ForceCommand printf 'Welcome'; exec $SSH_ORIGINAL_COMMAND
            """)
        (folder / "known_hosts").write_text("box " + (folder / "host.pub").read_text())
        (folder / "ssh_config").write_text(f"""
            Host box
                HostName 127.0.0.1
                HostKeyAlias box
                IdentityFile {folder}/user
                IdentitiesOnly yes
                UserKnownHostsFile {folder}/known_hosts
                BatchMode yes
            """)
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        cls.daemon("sshd", "-D", "-e", "-f", folder / "sshd_config")
        wait_until(lambda: listens(cls.port))

    def setUp(self):
        super().setUp()
        self.on = self.options(self.port, f"export PATH={self.tools}:$PATH TMPDIR={self.tmp}")

    def options(self, port, setup):
        return ["--on", f"ssh://{getpass.getuser()}@box:{port}", "--on-setup", setup,
                f"--on-option=-F{self.folder}/ssh_config"]

    def test_a_lost_connection_costs_one_shape(self):
        self.tool("ssh", f'echo $$ >{self.tools}/ssh.pid; exec {shutil.which("ssh")} "$@"')
        self.hanging_kernel("n == 400")
        process = self.start(*self.submission("--profile", *self.on))
        wait_until((self.tools / "hanging").exists)
        os.kill(int((self.tools / "ssh.pid").read_text()), signal.SIGKILL)
        self.assertIn("lost the job", self.finish(process, 6).stderr)
        self.assertEqual(self.statuses(), {0: "ok", 1: "failed", 2: "ok"})
        self.assert_kernel_ends()

    def test_the_time_limit_holds_there(self):
        self.hanging_kernel()
        self.submit("--mode", "test", *self.on, task=self.task("test_timeout: 2\n"), status=1)
        self.assert_kernel_ends()

    def test_an_unreachable_host_is_explained_in_sshs_words(self):
        result = self.submit("--profile", *self.options(free_port(), ":"), status=6)
        self.assertIn("Connection refused", result.stderr)
        self.assertEqual(list(self.cwd.glob("popcorn-profile-*")), [])

    def test_setup_may_source_a_file_and_change_folder(self):
        self.write("activate", f"set -eu; export PATH={self.tools}:$PATH; cd {self.home}")
        self.popcorn("run", *self.options(self.port, f"source {self.cwd}/activate"), "touch", "x")
        self.assertTrue((self.home / "x").exists())
        result = self.popcorn("doctor", *self.options(self.port, "source ./gone"), status=2)
        self.assertRegex(result.stderr, "--on-setup.*gone")

    def test_doctor(self):
        checks = self.popcorn_json("doctor", "--require", "gpu,python", *self.on)["checks"]
        self.assertIn("H200", checks["gpu"]["detail"])


@needs(installed("slurmctld", "slurmd", "srun", "munged"), "Slurm")
class Slurm(EveryTarget, TargetTest):
    on = ["--on", "slurm://gpus"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder, user = cls.folder, getpass.getuser()
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        cls.daemon("munged", "--foreground", f"--key-file={folder}/key",
                   *(f"--{name}={folder}/munge.{name}"
                     for name in ("socket", "pid-file", "seed-file", "log-file")))
        wait_until((folder / "munge.socket").exists)
        (folder / "gres.conf").write_text("".join(
            f"Name=gpu File=/dev/{device}\n" for device in ("null", "zero", "full")))
        (folder / "slurm.conf").write_text("\n".join([
            "ClusterName=test", "SlurmctldHost=localhost(127.0.0.1)", f"SlurmUser={user}",
            f"SlurmdUser={user}", f"SlurmctldPort={free_port()}", f"SlurmdPort={free_port()}",
            f"AuthInfo=socket={folder}/munge.socket", f"StateSaveLocation={folder}/state",
            f"SlurmdSpoolDir={folder}/spool", f"SlurmctldPidFile={folder}/slurmctld.pid",
            f"SlurmdPidFile={folder}/slurmd.pid", "MailProg=/bin/true", "MpiDefault=none",
            "ProctrackType=proctrack/pgid", "TaskPlugin=task/none", "SelectType=select/cons_tres",
            "SelectTypeParameters=CR_CPU", "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
            "SlurmdParameters=config_overrides", "GresTypes=gpu", "ReturnToService=2",
            "NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:3",
            "PartitionName=gpus Nodes=localhost Default=YES",
            "PartitionName=closed Nodes=localhost State=DOWN", ""]))
        cls.settings = {"SLURM_CONF": str(folder / "slurm.conf")}
        cls.daemon("slurmctld", "-D")
        cls.daemon("slurmd", "-D", "-N", "localhost")
        wait_until(lambda: "idle\n" in cls.output("sinfo", "-h", "-o", "%T"))

    def queue(self):
        return self.output("squeue", "-h", "-o", "%i").split()

    def tearDown(self):
        wait_until(lambda: not self.queue())

    def test_shapes_run_side_by_side_with_a_gpu_each(self):
        meeting = self.write("meeting/.keep", "").parent
        self.kernel_with(f"open(f'{meeting}/{{n}}', 'w').close()\n"
                         f"while len(os.listdir('{meeting}')) < 4: time.sleep(0.02)")
        self.submit("--profile", "--on", "slurm://", "--on-option=--job-name=a $(b)")
        jobs = [call["env"] for call in self.calls("ncu")]
        self.assertCountEqual([job["SLURM_STEP_GPUS"] for job in jobs], ["0", "1", "2"])
        self.assertEqual(len({job["SLURM_JOB_ID"] for job in jobs}), 3)
        self.assertEqual({job["SLURM_JOB_NAME"] for job in jobs}, {"a $(b)"})

    def test_a_cancelled_job_keeps_the_other_shapes(self):
        self.hanging_kernel(f"n == 400 and open('{self.tools}/job', 'w', 1)"
                            ".write(os.environ['SLURM_JOB_ID'] + '\\n')")
        process = self.start(*self.submission("--profile", *self.on))
        wait_until((self.tools / "hanging").exists)
        self.output("scancel", (self.tools / "job").read_text().strip())
        self.assertRegex(self.finish(process, 6).stderr, "(?s)lost the job.*CANCELLED")
        self.assertEqual((self.manifest()["status"], self.statuses()),
                         ("partial", {0: "ok", 1: "failed", 2: "ok"}))
        self.assert_kernel_ends()

    def test_an_interrupt_withdraws_queued_jobs(self):
        process = self.start(*self.submission("--profile", "--on", "slurm://closed"))
        wait_until(lambda: len(self.queue()) == 3)
        process.send_signal(signal.SIGINT)
        self.finish(process, -signal.SIGINT)
        self.assertEqual(list(self.cwd.glob("popcorn-profile-*")), [])

    def test_a_refusal_is_explained_in_slurms_words(self):
        result = self.submit("--profile", "--on", "slurm://nowhere", status=6)
        self.assertEqual(result.stderr.count("invalid partition specified"), 1)
        self.assertEqual(list(self.cwd.glob("popcorn-profile-*")), [])


@unittest.skipUnless(installed("podman", "runc"), "no Podman")
class Podman(EveryTarget, TargetTest):
    """The image is little more than links into /usr, which is mounted from this machine."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = cls.folder
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver="vfs"\ngraphroot="{folder}/graph"\nrunroot="{folder}/run"\n')
        (folder / "containers.conf").write_text(
            '[containers]\nnetns="none"\ndefault_ulimits=["nofile=1024:1024","nproc=4096:4096"]\n'
            f'[engine]\nruntime="runc"\nevents_logger="none"\ntmp_dir="{folder}/tmp"\n')
        cls.settings = {"CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
                        "CONTAINERS_CONF": str(folder / "containers.conf")}
        with tarfile.open(folder / "image.tar", "w") as image:
            for name in ("bin", "lib", "lib64"):
                link = tarfile.TarInfo(name)
                link.type, link.linkname = tarfile.SYMTYPE, f"usr/{name}"
                image.addfile(link)
        try:
            cls.output("podman", "import", folder / "image.tar", "localhost/tools")
            cls.output("podman", "run", "--rm", "-v", "/usr:/usr:ro", "localhost/tools", "true")
        except subprocess.CalledProcessError as refusal:
            raise unittest.SkipTest(f"Podman cannot run here: {refusal.stderr}") from None

    def setUp(self):
        super().setUp()
        shared = {"/usr", sys.base_prefix, sys.prefix, str(Path(__file__).parent)}
        self.on = ["--on", "podman://localhost/tools", "--on-option=--device=/dev/null",
                   *(f"--on-option=--volume={path}:{path}:ro" for path in shared),
                   f"--on-option=--volume={self.tools}:{self.tools}",
                   "--on-setup", f"PATH={self.tools}:$PATH"]

    def tearDown(self):
        wait_until(lambda: not self.output("podman", "ps", "-aq"))

    def test_paths_mean_the_same_on_both_sides(self):
        folder = self.write('a, "b": $(c)/in', "data").parent
        self.popcorn("run", *self.on, "--", "cp", folder / "in", "out", cwd=folder)
        self.assertEqual((folder / "out").read_text(), "data")
        self.assertEqual({path.stat().st_uid for path in folder.rglob("*")}, {os.getuid()})


class DockerStandIn(LocalTest):
    def test_the_command_line(self):
        self.tool("docker", f"""[ "$1" = run ] || exit 0
            python3 -c 'import json, sys; print(json.dumps(sys.argv[1:]))' "$@" >{self.tools}/line
            exec sh""")
        self.popcorn("run", "--on", "docker://me/tools:1", "--on-option=--shm-size=1g", "true")
        words = json.loads((self.tools / "line").read_text())
        self.assertEqual(words[-4:], ["--workdir", str(self.cwd), "--shm-size=1g", "me/tools:1"])
        self.assertIn(f"type=bind,source={self.cwd},target={self.cwd}", words)
        self.assertIn(f"--user={os.getuid()}:{os.getgid()}", words)
        self.assertTrue({"--gpus", "--device=/dev/kfd"} & set(words))

    def test_an_engine_with_no_gpu(self):
        self.tool("docker", "echo 'could not select device driver \"\"' >&2; exit 125")
        result = self.submit("--mode", "test", "--on", "docker://tools", status=7)
        self.assertIn("Container Toolkit", result.stderr)

    def test_a_missing_program(self):
        result = self.submit("--mode", "test", "--on", "docker://tools", status=7,
                             env={"PATH": self.tools})
        self.assertIn("cannot run 'docker'", result.stderr)
        self.assertEqual(os.listdir(self.tmp), [])


if __name__ == "__main__":
    unittest.main()
