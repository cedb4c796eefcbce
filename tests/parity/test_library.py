import shutil
import subprocess
from pathlib import Path

from tests.parity.wheels import PROGRAMS, given
from torchwheel import cli

DIFFERENCES = Path("wheels/pytorch/differences.yaml")
# Arguments: the root, three folders to bind, and the command.
ENTER_ROOT = """
root=$1
for folder in "$2" "$3" "$4" /dev /proc /sys; do
  mkdir -p "$root$folder" && mount --rbind "$folder" "$root$folder" || exit
done
shift 4
exec unshare --root="$root" "$@"
"""


def test_each_difference_has_a_reason(ours, official, capsys):
    folders = [str(wheel.python.parents[1]) for wheel in (ours, official)]
    status = cli.main(["compare", *folders, f"--expect={DIFFERENCES}"])
    printed = capsys.readouterr().out
    with capsys.disabled():
        print(printed)
    assert status == 0
    assert "too wide" not in printed


def test_it_imports_with_glibc_2_28_and_libstdcxx_8(ours, tmp_path):
    system, libraries = given("OLDEST_SYSTEM"), tmp_path / "lib64"
    sysroot = system / "x86_64-conda-linux-gnu/sysroot"
    shutil.copytree(sysroot / "lib64", libraries, symlinks=True)
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        shutil.copy(system / "lib" / name, libraries)
    # Python's RPATH leads to newer ones.
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/ld.so.preload").write_text("/lib64/libgcc_s.so.1 /lib64/libstdc++.so.6")
    home = ours.python.parents[2]
    script = shutil.copy(PROGRAMS / "system_versions.py", home)
    interpreter = ours.python.resolve().parents[1]
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", ENTER_ROOT, "sh", tmp_path]
    command += [interpreter, given("REQUIREMENTS"), home, ours.python, script]
    printed = subprocess.check_output(command, env=ours.variables, text=True)
    assert printed.splitlines() == ["glibc 2.28", "/lib64/libstdc++.so.6", "GLIBCXX_3.4.25"]
