import pytest
from packaging.metadata import Metadata

from torchwheel.errors import TorchwheelError
from torchwheel.recipe.pyproject import cmake_defines, layout, metadata, project_version


@pytest.fixture
def project(tmp_path):
    def write(settings="", fields='version = "1.2.3rc1"'):
        text = f'[project]\nname = "My-Demo"\n{fields}\n[tool.scikit-build]\n{settings}\n'
        (tmp_path / "pyproject.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return tmp_path

    return write


def test_the_default_layout(project):
    expected = {
        "my_demo.libs/libomp.so": "bundle/libomp.so",
        "my_demo/__init__.py": "source/src/my_demo/__init__.py",
        "my_demo/_core.so": "install/my_demo/_core.so",
        "my_demo/version.py": "install/my_demo/version.py",
    }
    left_out = [
        "build/a.o",
        "source/CMakeLists.txt",
        "source/src/my_demo/__pycache__/a.pyc",
        "source/src/my_demo/version.py",
        "source/src/my_demo_tests/a.py",
    ]
    assert layout(project(), [*expected.values(), *left_out]) == expected


def test_packages_install_dir_and_exclude(project):
    source = project(
        'wheel = {packages = ["./py/pkg/"], install-dir = "pkg", exclude = ["*.a", "pkg/tests"]}'
    )
    files = ["source/py/pkg/a.py", "source/py/pkg/tests/t.py", "install/b.so", "install/lib/c.a"]
    assert layout(source, files) == {"pkg/a.py": "source/py/pkg/a.py", "pkg/b.so": "install/b.so"}


def test_cmake_defines(project):
    source = project(
        'cmake.define = {A = true, B = ["x;y", "z"], C = "c"}\ncmake.args = ["-DD:BOOL=a=b"]'
    )
    expected = {"A": "TRUE", "B": r"x\;y;z", "C": "c", "D": "a=b"}
    assert cmake_defines(source).items() >= expected.items()
    assert cmake_defines(source)["SKBUILD_PROJECT_VERSION"] == "1.2.3"
    assert project_version(source) == "1.2.3rc1"


def test_metadata_has_the_rows_version_and_requirements(project):
    source = project(fields='version = "1"\ndependencies = ["numpy"]\nscripts.demo = "demo:main"')
    (source / "LICENSE.txt").write_text("terms")
    distribution = metadata(source, "1+cu126", ["nvidia-x==1"], cuda=True)
    parsed = Metadata.from_email(distribution.metadata)
    assert str(parsed.version) == distribution.version == "1+cu126"
    assert list(map(str, parsed.requires_dist)) == ["numpy", "nvidia-x==1"]
    assert distribution.entry_points == "[console_scripts]\ndemo = demo:main\n"
    assert distribution.sources == {"licenses/LICENSE.txt": "source/LICENSE.txt"}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"settings": 'wheel.py-api = "cp39"'}, "tool.scikit-build.wheel.py-api is not supported"),
        ({"settings": 'cmake.args = ["-GXcode"]'}, "Only -DNAME=VALUE"),
        ({"settings": 'cmake.build-type = "Debug"'}, "must be Release"),
        ({"settings": 'cmake.define.A = {env = "A"}'}, "cmake.define.A must be"),
        ({"settings": 'wheel.packages = "demo"'}, "must be a list"),
        ({"settings": 'wheel.packages = ["absent"]'}, "holds no file"),
        ({"settings": 'wheel.install-dir = "../up"'}, "stays inside"),
        ({"settings": "= broken"}, "TOML"),
        ({"fields": 'dynamic = ["version"]'}, "State version"),
        ({"fields": 'version = "1"\nreadme = "absent.md"'}, "absent.md"),
    ],
)
def test_what_is_not_supported_is_an_error(project, fault, message):
    source = project(**fault)
    with pytest.raises(TorchwheelError, match=message):
        cmake_defines(source)
        layout(source, [])
