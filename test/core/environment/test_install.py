import os

import pytest

from ufa.core.environment.install import Source, install
from ufa.core.environment.interpreter import base_interpreter
from ufa.core.environment.packages import TORCH, Package
from ufa.core.errors import CancelledError, UfaError
from ufa.core.progress import Progress
from ufa.test.wheels import forget_pip_settings, write_index, write_wheel

TOY = [Package("toy", "toy")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A private folder from an earlier install."""
    forget_pip_settings(monkeypatch, os.environ)
    path = tmp_path / "配置 home" / "packages"
    (path / "earlier").mkdir(parents=True)
    return path


def versions(folder, packages, source, progress=None):
    found = install(base_interpreter(None), folder, packages, source, progress or Progress())
    return [finding.version for finding in found]


def test_torch_comes_from_its_own_index_and_the_rest_from_the_mirror(folder, tmp_path):
    source = Source(
        mirror=write_index(tmp_path / "mirror", torch="2.9", torchvision="0.24", toy="1"),
        torch_index=write_index(tmp_path / "cpu", torch="2.8+cpu", torchvision="0.23+cpu", toy="2"),
    )
    assert versions(folder, [*TORCH, *TOY], source) == ["2.8+cpu", "0.23+cpu", "1"]
    assert list(folder.parent.iterdir()) == [folder]
    assert not (folder / "earlier").exists()


def test_without_that_index_the_user_is_warned(folder, tmp_path):
    mirror = write_index(tmp_path / "mirror", torch="2.9", torchvision="0.24")
    progress = Progress()
    source = Source(mirror=mirror, torch_index=(tmp_path / "absent").as_uri())
    assert versions(folder, TORCH, source, progress) == ["2.9", "0.24"]
    assert any("TORCH_INDEX" in note for note in progress.notes)


@pytest.mark.parametrize(
    ("system", "source", "build"),
    [
        ("linux", Source(), "cpu"),
        ("linux", Source(gpu=True), None),
        ("win32", Source(), None),
        ("win32", Source(gpu=True), "cu128"),
        ("darwin", Source(gpu=True), None),
        ("linux", Source(mirror="file:///mirror"), None),
        ("linux", Source(wheels="wheels"), None),
    ],
)
def test_which_torch_build(system, source, build):
    assert source.index_for_torch(system) == (build and f"https://download.pytorch.org/whl/{build}")


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("other", "", "No matching distribution found for toy"),
        ("toy", "raise OSError('DLL load failed')", "toy: broken.*DLL load failed"),
        ("toy", "import os; os._exit(3)", "exit code 3"),
    ],
)
def test_a_failed_install_changes_nothing(folder, tmp_path, name, code, message):
    write_wheel(tmp_path / "wheels", name, "1", code)
    with pytest.raises(UfaError, match=message):
        versions(folder, TOY, Source(wheels=tmp_path / "wheels"))
    assert sorted(folder.parent.rglob("*")) == [folder, folder / "earlier"]


def test_cancel_ends_a_step_that_hangs_and_changes_nothing(folder, tmp_path):
    started = tmp_path / "started"
    code = f"open({str(started)!r}, 'w').close(); import time; time.sleep(3600)"
    write_wheel(tmp_path / "wheels", "toy", "1", code)
    with pytest.raises(CancelledError):
        versions(
            folder, TOY, Source(wheels=tmp_path / "wheels"), Progress(is_cancelled=started.exists)
        )
    assert sorted(folder.parent.rglob("*")) == [folder, folder / "earlier"]
