import json
import subprocess
import sys
import zipfile

import pytest

from torchwheel.errors import TorchwheelError
from torchwheel.wheel import listing, pack
from torchwheel.wheel.model import Distribution, wheel_filename

PLATFORM = "manylinux_2_28_x86_64"
DEMO = Distribution(
    name="My.Demo",
    version="1.0+CU126-quick",
    metadata="Metadata-Version: 2.1\nName: My.Demo\nVersion: 1.0+cu126.quick\n",
    entry_points="[console_scripts]\ndemo = demo:main\n",
    texts={"NOTICE": "notice"},
    sources={"licenses/LICENSE": "source/LICENSE"},
)
FILENAME = f"my_demo-1.0+cu126.quick-cp312-cp312-{PLATFORM}.whl"


@pytest.fixture
def run_pack(tmp_path):
    def run(files, **changes):
        (tmp_path / "LICENSE").write_text("terms")
        spec = {
            "distribution": DEMO.to_json(),
            "python_tag": "cp312",
            "platform_tag": PLATFORM,
            "files": files,
            "dist_info_sources": {"source/LICENSE": tmp_path / "LICENSE"},
            "external_libraries": {},
        }
        (tmp_path / "spec.json").write_text(json.dumps(spec | changes, default=str))
        return pack.main([str(tmp_path / "spec.json"), str(tmp_path / FILENAME)])

    return run


def test_file_names_are_normalised():
    assert wheel_filename(DEMO, "cp312", PLATFORM) == FILENAME
    assert "-cp313-cp313t-" in wheel_filename(DEMO, "cp313t", PLATFORM)


@pytest.mark.parametrize(("name", "version"), [("a b", "1"), ("../a", "1"), ("a", "one")])
def test_bad_names_and_versions_are_refused(name, version):
    with pytest.raises(TorchwheelError):
        Distribution(name, version, "")


def test_pip_installs_the_wheel_and_its_library_loads(run_pack, library, tmp_path):
    bundled = library("libb.so", "int answer(void) { return 42; }")
    code = "int answer(void); int ask(void) { return answer(); }"
    user = library("a.so", code, [bundled], "$ORIGIN/../demo.libs")
    assert run_pack({"demo/a.so": user, "demo.libs/libb.so": bundled}) == 0

    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "--isolated", "install", "--no-index", "--target", site]
    subprocess.run([*pip, tmp_path / FILENAME], check=True)
    load = f"import ctypes; print(ctypes.CDLL({str(site / 'demo/a.so')!r}).ask())"
    assert subprocess.check_output([sys.executable, "-c", load]) == b"42\n"
    info = site / "my_demo-1.0+cu126.quick.dist-info"
    assert (info / "licenses/LICENSE").read_text() == "terms"
    assert (info / "NOTICE").read_text() == "notice"
    assert f"Tag: cp312-cp312-{PLATFORM}\n" in (info / "WHEEL").read_text()
    assert (site / "bin/demo").is_file()


def test_every_finding_is_reported_and_no_wheel_is_written(run_pack, library, tmp_path, capsys):
    user = library("a.so", needs=[library("libabsent.so")], rpath="/opt/lib")
    assert run_pack({"demo/a.so": user}) == 1
    message = capsys.readouterr().err
    assert "libabsent.so" in message and "/opt/lib" in message
    assert not (tmp_path / FILENAME).exists()


@pytest.mark.parametrize(
    ("files", "changes", "message"),
    [
        ({"a.py": "absent.py"}, {}, "a.py should come from absent.py"),
        ({f"{DEMO.dist_info}/METADATA": __file__}, {}, "METADATA twice"),
        ({}, {"dist_info_sources": {}}, "needs source/LICENSE"),
        ({}, {"distribution": {}}, "not a packing spec"),
        ([], {}, "not a packing spec"),
    ],
)
def test_a_bad_spec_gets_a_message(run_pack, capsys, files, changes, message):
    assert run_pack(files, **changes) == 1
    assert message in capsys.readouterr().err


def test_listings_are_compared_by_kind_across_versions_and_pythons(tmp_path, capsys):
    wheels = {
        "a.whl": ["d-1.dist-info/WHEEL", "d/_C.cpython-310-x86_64-linux-gnu.so", "d/a.h", "d/"],
        "b.whl": ["d-2.dist-info/WHEEL", "d/_C.cpython-312-x86_64-linux-gnu.so", "d/libb.so.1"],
    }
    for wheel, names in wheels.items():
        with zipfile.ZipFile(tmp_path / wheel, "w") as archive:
            for name in names:
                archive.writestr(name, "")
    a, b = (str(tmp_path / wheel) for wheel in wheels)
    assert listing.main([a, b]) == 1
    assert capsys.readouterr().out.splitlines()[2:] == [
        "metadata and licences: 1 in both, 0 only in A, 0 only in B",
        "headers: 0 in both, 1 only in A, 0 only in B",
        "  A d/a.h",
        "libraries: 1 in both, 0 only in A, 1 only in B",
        "  B d/libb.so.1",
    ]
    assert listing.main([a, a]) == 0
    assert listing.main([a, __file__]) == 1
    assert "Cannot read" in capsys.readouterr().err
